package io.keyway.redis.it.wildfly;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.it.harness.ServerEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * WildFly's command line, started in the project's directory.
 *
 * @param directory takes the script and its output
 */
record Cli(Path home, String controller, Path directory) {
  /** Returns the blocks of commands on a page of the manual. */
  static List<String> readCodeBlocks(String page) throws IOException {
    return ServerEnvironment.readCodeBlocks(page, "jboss-cli");
  }

  /** Runs commands that must succeed, and returns what they print. */
  String run(String commands) throws IOException, InterruptedException {
    Path script = Files.writeString(directory.resolve("commands.cli"), commands);
    Path output = script.resolveSibling("output.txt");
    Process cli =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-jar",
                home.resolve("bin/client/jboss-cli-client.jar").toString(),
                "--connect",
                "--controller=" + controller,
                "--timeout=60000",
                "--echo-command",
                "--file=" + script)
            .directory(ServerEnvironment.projectFile("").toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(cli.waitFor(3, MINUTES)).isTrue();
      String printed = Files.readString(output);
      assertThat(cli.exitValue()).as(printed).isZero();
      return printed;
    } finally {
      cli.destroyForcibly();
    }
  }
}
