package io.keyway.redis.toolkit.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.toolkit.internal.Topologies.Deployment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A second JVM for one test. */
final class OtherJvm implements AutoCloseable {
  private Path output;
  private Process process;

  /** Runs a main class with the deployment's URL and namespace, and a scenario name. */
  void start(Class<?> main, Deployment deployment, String scenario) throws IOException {
    output = Files.createTempFile("other-jvm", ".txt");
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                main.getName(),
                deployment.url(),
                deployment.namespace(),
                scenario)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
  }

  long pid() {
    return process.pid();
  }

  void awaitSuccess() throws Exception {
    assertThat(process.waitFor()).as(Files.readString(output)).isZero();
  }

  @Override
  public void close() throws IOException {
    if (process != null) {
      process.destroyForcibly().onExit().join();
      Files.delete(output);
    }
  }
}
