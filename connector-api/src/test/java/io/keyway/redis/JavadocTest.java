package io.keyway.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

/**
 * Builds the Javadoc into target/apidocs with every check on. It is a test rather than a plugin's
 * run because doclint cannot waive missing tags and still demand comments.
 */
class JavadocTest {
  /** A method's first sentences cover its parameters and result. */
  private static final Pattern WAIVED = Pattern.compile("no @(param for .*|return)");

  @Test
  void buildsWithoutWarnings() {
    var diagnostics = new DiagnosticCollector<JavaFileObject>();
    var output = new StringWriter();
    List<String> options =
        List.of(
            "-Xdoclint:all",
            "-Xmaxwarns",
            "100000",
            "-quiet",
            "-encoding",
            "UTF-8",
            "-d",
            "target/apidocs",
            "-classpath",
            System.getProperty("java.class.path"),
            "-sourcepath",
            String.join(
                File.pathSeparator, "src/main/java", "target/generated-sources/annotations"),
            "-subpackages",
            "io.keyway.redis");

    boolean built =
        ToolProvider.getSystemDocumentationTool()
            .getTask(output, null, diagnostics, null, options, null)
            .call();

    assertThat(diagnostics.getDiagnostics())
        .filteredOn(each -> each.getKind() != Diagnostic.Kind.NOTE)
        .filteredOn(each -> !WAIVED.matcher(each.getMessage(Locale.ROOT)).matches())
        .isEmpty();
    assertThat(built).as("%s", output).isTrue();
    assertThat(Path.of("target/apidocs/io/keyway/redis/commands/AsyncCommands.html"))
        .content(UTF_8)
        .contains("hgetall");
  }
}
