package io.keyway.redis.toolkit.internal;

import io.keyway.redis.RedisClient;
import io.keyway.redis.Reply;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.SentinelGroup;
import io.keyway.redis.toolkit.Toolkit;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.ArgumentsProvider;
import org.junit.jupiter.params.provider.ArgumentsSource;
import org.junit.jupiter.params.support.ParameterDeclarations;

/** One deployment of each topology for the toolkit's tests. They end with the test run. */
final class Topologies implements ArgumentsProvider {
  private static final List<String> ALL = List.of("standalone", "sentinel", "cluster");
  private static final String RESP2 = "&protocol=resp2";

  /** Runs a test once for each topology. */
  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest(autoCloseArguments = false)
  @ArgumentsSource(Topologies.class)
  @interface InEach {}

  /** Runs a test once for each topology and protocol. */
  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest(autoCloseArguments = false)
  @ArgumentsSource(Topologies.class)
  @ArgumentsSource(WithTheOtherProtocol.class)
  @interface InEachAndBothProtocols {}

  /** Two clients, as two application servers would have, and a namespace for one test. */
  record Deployment(
      String topology, String url, RedisClient client, RedisClient otherClient, String namespace) {
    Toolkit toolkit() {
      return client.toolkit().namespace(namespace);
    }

    Toolkit otherToolkit() {
      return otherClient.toolkit().namespace(namespace);
    }

    /**
     * Runs a command on a key of this namespace, such as {@code executeOnKey("GET", "lock:{a}")}.
     */
    Reply executeOnKey(String command, String key) {
      return client.redis().execute(command, namespace + ":" + key);
    }

    /** Returns the time until the expiry in the header of a lock or a claim. */
    Duration readRemainingTime(String key) {
      String header = executeOnKey("GET", key).asString().split(" ", 2)[0];
      return Duration.ofMillis(Long.parseLong(header.substring(1)) - System.currentTimeMillis());
    }

    @Override
    public String toString() {
      return topology;
    }
  }

  private record RunningServers(
      AutoCloseable servers, String url, RedisClient client, RedisClient otherClient)
      implements AutoCloseable {
    RunningServers(AutoCloseable servers, String url) {
      this(servers, url, RedisClient.create(url), RedisClient.create(url));
    }

    RunningServers withTheOtherProtocol() {
      return new RunningServers(
          () -> {}, url.contains(RESP2) ? url.replace(RESP2, "") : url + RESP2);
    }

    Arguments newDeployment(String name) {
      return Arguments.of(
          new Deployment(name, url, client, otherClient, UUID.randomUUID().toString()));
    }

    @Override
    public void close() throws Exception {
      client.closeAndWait();
      otherClient.closeAndWait();
      servers.close();
    }
  }

  @Override
  public Stream<Arguments> provideArguments(
      ParameterDeclarations parameters, ExtensionContext context) {
    return ALL.stream()
        .map(name -> getOrStart(context, name, Topologies::start).newDeployment(name));
  }

  static final class WithTheOtherProtocol implements ArgumentsProvider {
    @Override
    public Stream<Arguments> provideArguments(
        ParameterDeclarations parameters, ExtensionContext context) {
      return ALL.stream()
          .map(topology -> {
            RunningServers first = getOrStart(context, topology, Topologies::start);
            String name = topology + ", other protocol";
            return getOrStart(context, name, any -> first.withTheOtherProtocol())
                .newDeployment(name);
          });
    }
  }

  private static RunningServers getOrStart(
      ExtensionContext context, String name, Function<String, RunningServers> start) {
    return context
        .getRoot()
        .getStore(ExtensionContext.Namespace.create(Topologies.class))
        .computeIfAbsent(name, start, RunningServers.class);
  }

  /** Sentinel also covers RESP2. */
  private static RunningServers start(String topology) {
    String timeoutSetting = "commandTimeout=30s";
    return switch (topology) {
      case "sentinel" -> {
        SentinelGroup group = SentinelGroup.start();
        yield new RunningServers(group, group.url() + RESP2 + "&" + timeoutSetting);
      }
      case "cluster" -> {
        RedisCluster cluster =
            RedisCluster.builder().withoutReplicas().nodeTimeout(Duration.ofMinutes(1)).start();
        yield new RunningServers(cluster, cluster.url() + "&" + timeoutSetting);
      }
      default -> {
        RedisServer server = RedisServer.start();
        yield new RunningServers(server, server.url() + "?" + timeoutSetting);
      }
    };
  }
}
