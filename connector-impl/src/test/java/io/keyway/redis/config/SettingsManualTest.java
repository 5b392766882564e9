package io.keyway.redis.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class SettingsManualTest {
  @Test
  void theReferenceTableHasEverySettingAsItIsDefined() throws IOException {
    assertThat(Files.readAllLines(Path.of("../docs/settings.md")))
        .filteredOn(line -> line.startsWith("| `"))
        .containsExactlyElementsOf(
            Setting.all().stream().map(SettingsManualTest::formatRow).toList());
  }

  private static String formatRow(Setting<?> setting) {
    String defaultText = setting.defaultText().map(text -> "`" + text + "`").orElse("none");
    return "| `%s` | %s | %s |".formatted(setting, defaultText, setting.description());
  }
}
