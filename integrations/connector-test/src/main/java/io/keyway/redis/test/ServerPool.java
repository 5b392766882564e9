package io.keyway.redis.test;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Reuses servers between tests. Tests that run in parallel never share one. */
final class ServerPool implements AutoCloseable {
  private static final int MAX_SERVERS = 32;
  private static final int BORROW_TIMEOUT_MINUTES = 10;

  private final ServerSource source;
  private final Semaphore permits;
  private final Queue<TestServer> idleServers = new ConcurrentLinkedQueue<>();

  ServerPool(ServerSource source) {
    this.source = source;
    this.permits = new Semaphore(source instanceof ServerSource.Existing ? 1 : MAX_SERVERS, true);
  }

  TestServer borrowEmptyServer() {
    acquirePermit();
    TestServer server = null;
    try {
      server = Objects.requireNonNullElseGet(idleServers.poll(), source::startServer);
      flushDatabase(server);
      return server;
    } catch (RuntimeException | Error e) {
      if (server != null) {
        server.stopAction().run();
      }
      permits.release();
      throw e;
    }
  }

  private void acquirePermit() {
    try {
      if (!permits.tryAcquire(BORROW_TIMEOUT_MINUTES, TimeUnit.MINUTES)) {
        throw new IllegalStateException(
            "other tests have used the Redis server for " + BORROW_TIMEOUT_MINUTES + " minutes");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("the wait for a Redis server was interrupted", e);
    }
  }

  private static void flushDatabase(TestServer server) {
    try (RedisClient client = RedisClient.create(server.url());
        RedisConnection connection = client.getConnection()) {
      connection.execute("FLUSHDB").orThrow();
    }
  }

  void returnServer(TestServer server) {
    idleServers.add(server);
    permits.release();
  }

  @Override
  public void close() {
    idleServers.forEach(server -> server.stopAction().run());
  }
}
