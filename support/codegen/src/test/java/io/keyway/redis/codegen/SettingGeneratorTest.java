package io.keyway.redis.codegen;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingGeneratorTest {
  private static final String FIELDS =
      """
      private static final Object ALL = new Object();
      public static final Setting MAX_SIZE = count("maxSize", "8");
      public static final Setting TOKEN = secret("token");
      """;

  @TempDir Path directory;
  private final DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();

  @Test
  void eachPublicConstantGetsAGetterAndASetter() throws IOException {
    runGenerator(FIELDS);

    Path source = directory.resolve(SettingGenerator.CLASS_NAME.replace('.', '/') + ".java");
    assertThat(Files.readString(source))
        .containsIgnoringWhitespaces(
            "String getMaxSize() { return getProperty(Setting.MAX_SIZE); }",
            "void setToken(@Nullable String value) { setProperty(Setting.TOKEN, value); }")
        .doesNotContain("ALL");
  }

  @Test
  void theFilterFileListsThePropertiesInOrderAndMarksSecretsConfidential() throws IOException {
    runGenerator(FIELDS);

    Properties filter = new Properties();
    filter.load(
        new StringReader(Files.readString(directory.resolve(SettingGenerator.FILTER_FILE))));
    assertThat(filter.getProperty("keyway.configProperties"))
        .containsSubsequence(">maxSize<", ">token<", "<config-property-confidential>true")
        .containsOnlyOnce("<config-property-confidential>");
  }

  @Test
  void aNameThatIsNotALiteralFailsTheBuild() throws IOException {
    runGenerator("public static final Setting TOKEN = secret(NAME);");

    assertThat(diagnostics.getDiagnostics())
        .map(each -> each.getMessage(Locale.ROOT))
        .contains("a setting must be a call whose first argument is a string literal");
  }

  private void runGenerator(String fields) throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("Setting.java"),
            """
            package io.keyway.redis.config;
            @interface SettingDefinitions {}
            @SettingDefinitions public class Setting { %s }
            """
                .formatted(fields));
    var compiler = ToolProvider.getSystemJavaCompiler();
    try (var files = compiler.getStandardFileManager(null, null, null)) {
      List<String> options = List.of("-proc:only", "-s", directory.toString());
      var task =
          compiler.getTask(null, files, diagnostics, options, null, files.getJavaFileObjects(file));
      task.setProcessors(List.of(new SettingGenerator()));
      task.call();
    }
  }
}
