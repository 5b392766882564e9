package io.keyway.redis.stress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Runs a main class of these tests in a new JVM, which has its own heap and class state. */
final class ChildJvm implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofMinutes(9);

  private final Path outputFile = Files.createTempFile("child-jvm", ".txt");
  private final Process process;

  ChildJvm(List<String> jvmOptions, Class<?> mainClass, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // The cheapest collector and compiler: a full heap causes hundreds of full collections.
    command.addAll(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass.getName()));
    command.addAll(List.of(arguments));
    process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(outputFile.toFile())
            .start();
  }

  /** Waits until the output contains {@code text}, or the process has exited. */
  void awaitOutput(String text) {
    await()
        .atMost(TIMEOUT)
        .until(() -> !process.isAlive() || Files.readString(outputFile).contains(text));
  }

  /** Closes the standard input of the process, and asserts that it exits with status 0. */
  void awaitSuccess() throws IOException, InterruptedException {
    process.getOutputStream().close();
    assertThat(process.waitFor(TIMEOUT)).as("exited within %s", TIMEOUT).isTrue();
    assertThat(process.exitValue()).as(Files.readString(outputFile)).isZero();
  }

  @Override
  public void close() throws IOException {
    process.destroyForcibly().onExit().join();
    System.out.print(Files.readString(outputFile));
    Files.delete(outputFile);
  }
}
