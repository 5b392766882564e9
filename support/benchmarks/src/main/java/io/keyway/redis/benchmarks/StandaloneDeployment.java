package io.keyway.redis.benchmarks;

import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.RedisServer;
import java.net.URI;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One server, reached directly or through a relay. */
record StandaloneDeployment(RedisServer server, @Nullable FaultRelay relay) implements Deployment {
  static Deployment plain() {
    return new StandaloneDeployment(RedisServer.start(), null);
  }

  static Deployment tls() {
    return new StandaloneDeployment(RedisServer.builder().tls().start(), null);
  }

  static Deployment withLatency(Duration added) {
    return startWithRelay(relay -> relay.delay(added));
  }

  static Deployment withFragmentedReplies() {
    return startWithRelay(relay -> relay.splitReplies(64));
  }

  private static Deployment startWithRelay(Consumer<FaultRelay> fault) {
    RedisServer server = RedisServer.start();
    FaultRelay relay = FaultRelay.to(server);
    fault.accept(relay);
    return new StandaloneDeployment(server, relay);
  }

  @Override
  public URI url() {
    return URI.create(relay == null ? server.url() : relay.url());
  }

  @Override
  public void store(String... command) {
    server.call(command);
  }

  @Override
  public long commandCalls(String name) {
    return server.countCommandCalls(name);
  }

  @Override
  public long acceptedSockets() {
    return socketsAcceptedBy(server);
  }

  static long socketsAcceptedBy(RedisServer server) {
    return Long.parseLong(server.info("stats").get("total_connections_received"));
  }

  @Override
  public void close() {
    if (relay != null) {
      relay.close();
    }
    server.close();
  }
}
