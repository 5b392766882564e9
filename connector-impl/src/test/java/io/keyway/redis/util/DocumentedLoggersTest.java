package io.keyway.redis.util;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class DocumentedLoggersTest {
  @Test
  void theLoggersInUseAreThoseThatTheManualLists() throws Exception {
    Set<String> documented =
        Files.readAllLines(Path.of("../docs/monitoring.md")).stream()
            .dropWhile(line -> !line.startsWith("| Logger, under `io.keyway.redis`"))
            .takeWhile(line -> line.startsWith("|"))
            .skip(2)
            .map(row -> "io.keyway.redis." + row.split("`", -1)[1])
            .collect(Collectors.toSet());
    var mainClasses =
        new ClassFileImporter()
            .importUrl(DocumentedLoggers.class.getProtectionDomain().getCodeSource().getLocation());

    List<String> used = new ArrayList<>();
    for (JavaField field : mainClasses.get(DocumentedLoggers.class).getFields()) {
      assertThat(field.getAccessesToSelf())
          .as("reads of %s by other classes", field.getName())
          .anyMatch(access -> !access.getOriginOwner().equals(field.getOwner()));
      used.add(((System.Logger) field.reflect().get(null)).getName());
    }
    assertThat(used).isNotEmpty().containsExactlyInAnyOrderElementsOf(documented);
  }
}
