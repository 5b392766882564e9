package io.keyway.redis.it.harness;

import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.it.app.Factories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jboss.arquillian.container.spi.ContainerRegistry;
import org.jboss.arquillian.container.spi.client.container.DeployableContainer;
import org.jboss.arquillian.container.spi.event.container.AfterStart;
import org.jboss.arquillian.container.spi.event.container.AfterStop;
import org.jboss.arquillian.core.api.annotation.Observes;
import org.jboss.arquillian.core.spi.LoadableExtension;

/**
 * The shared test environment: one Redis, and one application server with the built redis.rar and
 * the {@link Factories}. A test that changes any of these restores it.
 *
 * <p>This class is for tests that run as a client. Those inside the server find Redis through the
 * system property {@code redis.url}.
 */
public final class ServerEnvironment implements LoadableExtension {
  private static RedisServer redis;
  private static ApplicationServer server;
  private static boolean adapterDeployed;

  /** Returns the Redis server behind every factory. */
  public static RedisServer redis() {
    return redis;
  }

  /** Returns the application server. */
  public static ApplicationServer server() {
    return server;
  }

  /** Resolves a path in the project, such as {@code sample-ejb/target/shop.war}. */
  public static Path projectFile(String path) {
    return Path.of(System.getProperty("keyway.root"), path);
  }

  /** Returns the code blocks in one language on a page of the manual, such as docs/wildfly.md. */
  public static List<String> readCodeBlocks(String page, String language) throws IOException {
    return Pattern.compile("```" + language + "\\R(.*?)```", Pattern.DOTALL)
        .matcher(Files.readString(projectFile(page)))
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  /** Returns the archive that the build made. */
  public static Path adapterFile() {
    return projectFile("connector-rar/target/redis.rar");
  }

  /** Deploys that archive, byte for byte. */
  public static void deployAdapter() {
    server.deployAdapter();
    adapterDeployed = true;
  }

  /** Undeploys redis.rar, if it is there. */
  public static void undeployAdapter() {
    if (adapterDeployed) {
      server.undeployAdapter();
      adapterDeployed = false;
    }
  }

  /** Deploys redis.rar afresh, with empty pools and this URL, or none, for the default factory. */
  public static void redeployAdapter(String url) {
    undeployAdapter();
    server.setSystemProperty("redis.url", url);
    deployAdapter();
  }

  @Override
  public void register(ExtensionBuilder builder) {
    builder.observer(LifeCycle.class);
    if (FixtureServer.class.isAssignableFrom(serverClass())) {
      builder.service(DeployableContainer.class, FixtureContainer.class);
    }
  }

  private static Class<? extends ApplicationServer> serverClass() {
    try {
      return Class.forName(System.getProperty("keyway.server")).asSubclass(ApplicationServer.class);
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Follows Arquillian's start and stop of the server. */
  public static final class LifeCycle {
    public void configure(@Observes ContainerRegistry registry)
        throws ReflectiveOperationException {
      server =
          serverClass()
              .getConstructor(Path.class)
              .newInstance(Path.of(System.getProperty("keyway.server.home")));
      var configuration = registry.getContainers().get(0).getContainerConfiguration();
      server.arquillianProperties().forEach(configuration::overrideProperty);
    }

    public void start(@Observes AfterStart event) {
      redis = RedisServer.start();
      String url = redis.url();
      server.setSystemProperty("redis.url", url);
      server.addFactory(Factories.ONE_LEASE, Map.of("url", url, "maxLeases", "1"));
      server.addFactory(Factories.UNSHARED, Map.of("url", url + "?sharing=false&maxLeases=1"));
      server.addFactory(
          Factories.CONTAINER_LOGIN,
          Map.of("url", url),
          Factories.CONTAINER_USER,
          Factories.CONTAINER_PASSWORD);
      server.enableMessageDrivenBeans();
      deployAdapter();
    }

    public void stop(@Observes AfterStop event) {
      if (redis != null) {
        redis.close();
      }
    }
  }
}
