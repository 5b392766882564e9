package io.keyway.redis.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;

/** Runs a server program on a loopback port, without persistence. */
final class ServerProcesses {
  static final String READY_MESSAGE = "Ready to accept connections";

  private static final Duration STARTUP_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(10);

  /** Another process can take a free port before the server binds it. */
  private static final int MAX_ATTEMPTS = 3;

  private ServerProcesses() {}

  static TestServer start(String program) {
    try {
      for (int attempt = 1; ; attempt++) {
        try {
          return attemptStart(program);
        } catch (IOException e) {
          if (attempt == MAX_ATTEMPTS) {
            throw new UncheckedIOException("cannot start " + program + ": " + e.getMessage(), e);
          }
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("the start of " + program + " was interrupted", e);
    }
  }

  private static TestServer attemptStart(String program) throws IOException, InterruptedException {
    int port = TestServer.findFreePort();
    String password = UUID.randomUUID().toString();
    // An empty directory, since the server would load a dump.rdb from the working directory.
    File directory = Files.createTempDirectory("keyway-test").toFile();
    File logFile = new File(directory, "server.log");
    directory.deleteOnExit();
    logFile.deleteOnExit();
    Process process =
        new ProcessBuilder(
                program,
                "--bind",
                TestServer.HOST,
                "--port",
                Integer.toString(port),
                "--requirepass",
                password,
                "--save",
                "",
                "--dir",
                directory.getPath())
            .redirectErrorStream(true)
            .redirectOutput(logFile)
            .start();
    Runnable stopAction = () -> process.destroyForcibly().onExit().join();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    try {
      awaitReadiness(process, logFile.toPath());
    } catch (IOException | InterruptedException e) {
      stopAction.run();
      throw e;
    }
    return new TestServer(TestServer.buildUrl(port, password), stopAction);
  }

  private static void awaitReadiness(Process process, Path logFile)
      throws IOException, InterruptedException {
    long startNanos = System.nanoTime();
    while (true) {
      boolean wasAlive = process.isAlive();
      String log = new String(Files.readAllBytes(logFile), UTF_8);
      if (log.contains(READY_MESSAGE)) {
        return;
      } else if (!wasAlive || System.nanoTime() - startNanos > STARTUP_TIMEOUT.toNanos()) {
        throw new IOException("it did not become ready. Its output: " + log);
      }
      Thread.sleep(POLL_INTERVAL);
    }
  }
}
