package io.keyway.redis.sample.demo;

import io.keyway.redis.fixtures.Loopback;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.WildFly;
import java.nio.file.Path;

/**
 * Runs the shop until Ctrl-C: {@code ./mvnw -Pdemo}. It is among the test sources to keep it out of
 * the WAR.
 */
public final class Demo {
  private static volatile boolean interrupted;

  private Demo() {}

  /** Takes the HTTP port, WildFly's directory, the adapter and the shop. */
  public static void main(String[] args) {
    // Each server has a hook of its own that stops it.
    Runtime.getRuntime().addShutdownHook(new Thread(() -> interrupted = true));
    try {
      run(parseFreePort(args[0]), Path.of(args[1]), Path.of(args[2]), Path.of(args[3]));
    } catch (RuntimeException e) {
      // Ctrl-C reaches the servers too, and their ending is no failure then.
      System.err.println("\n" + (interrupted ? "Stopped." : e.getMessage()));
      // Thrown, the message would be lost in Maven's report.
      System.exit(1);
    }
  }

  private static void run(int port, Path wildFlyHome, Path adapter, Path shop) {
    System.out.println("\nStarting Redis ...");
    RedisServer redis = RedisServer.start();
    System.out.println("Starting WildFly with redis.rar and the shop ...");
    WildFly wildFly =
        WildFly.at(wildFlyHome)
            .httpPort(port)
            .property("redis.url", redis.url())
            .deploy(adapter, shop)
            .start();
    System.out.printf(
        """

          The shop is open at %s/shop/

          Redis:         %s
          WildFly's log: %s

        Press Ctrl-C to stop both.
        """,
        wildFly.url(), redis.url(), wildFly.logFile());
    wildFly.awaitExit();
    throw new IllegalStateException("WildFly has stopped.");
  }

  private static int parseFreePort(String text) {
    int port = text.strip().matches("\\d{1,5}") ? Integer.parseInt(text.strip()) : 0;
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException(
          "demo.port must be a number from 1 to 65535, not \"" + text + "\".");
    }
    if (!Loopback.isFree(port)) {
      throw new IllegalStateException(
          "Port %s is taken, or not open to this user. Choose another: ./mvnw -Pdemo -Ddemo.port=%s"
              .formatted(port, Loopback.findFreePort()));
    }
    return port;
  }
}
