package io.keyway.redis.it.wildfly;

import io.keyway.redis.it.harness.ServerEnvironment;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/** The CLI commands that docs/monitoring.md gives. */
final class DocumentedCommands {
  private DocumentedCommands() {}

  /** Returns those under a heading. */
  static List<String> readUnderHeading(String heading) throws IOException {
    return Files.readString(ServerEnvironment.projectFile("docs/monitoring.md"))
        .replaceAll("\\\\\\R\\s*", "")
        .lines()
        .dropWhile(line -> !line.equals("## " + heading))
        .skip(1)
        .takeWhile(line -> !line.startsWith("## "))
        .filter(line -> line.startsWith("/"))
        .toList();
  }
}
