package io.keyway.redis.test;

import java.util.List;
import java.util.UUID;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;

/** Runs a Redis or Valkey image. Only this class needs Testcontainers. */
final class ServerContainers {
  private static final int CONTAINER_PORT = 6379;

  private ServerContainers() {}

  static TestServer start(String image) {
    int port = TestServer.findFreePort();
    String password = UUID.randomUUID().toString();
    GenericContainer<?> container = new GenericContainer<>(image);
    container.setPortBindings(List.of(TestServer.HOST + ":" + port + ":" + CONTAINER_PORT));
    container
        .withCommand("--save", "", "--requirepass", password)
        .waitingFor(Wait.forLogMessage(".*" + ServerProcesses.READY_MESSAGE + ".*\\s", 1))
        .start();
    return new TestServer(TestServer.buildUrl(port, password), container::stop);
  }
}
