package io.keyway.redis.codegen;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandGeneratorTest {
  @TempDir Path directory;
  private final DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();

  @Test
  void aCommandIsGeneratedInEveryModeWithItsJavadoc() throws IOException {
    runGenerator("/** Counts. */ static <K, V> Command<Long> size(Codecs<K, V> codecs, K key) {}");

    String body = "(K key) { return execute(Group.size(codecs(), key)); }";
    assertThat(readSource(ExecutionMode.BLOCKING)).contains("Counts. */ default long size" + body);
    assertThat(readSource(ExecutionMode.ASYNC))
        .contains("default CompletableFuture<Long> size" + body);
    assertThat(readSource(ExecutionMode.QUEUED)).contains("default Pending<Long> size" + body);
  }

  @Test
  void aLastCollectionAddsAVarargsOverloadThatIsDeprecatedToo() throws IOException {
    runGenerator(
        """
        /** @deprecated Gone. */
        static <K, V> Command<Void> drop(Codecs<K, V> codecs, Collection<? extends K> keys) {}
        """);

    assertThat(readSource(ExecutionMode.BLOCKING))
        .contains("@Deprecated default void drop(Collection<? extends K> keys) { execute(")
        .contains("@Deprecated default void drop(K... keys)", "codecs(), Arrays.asList(keys)");
  }

  @Test
  void aCompositeIsBlockingOnlyAndAHelperIsLeftOut() throws IOException {
    runGenerator(
        """
        /** Walks. */
        static <K, V> Iterable<K> walk(BlockingCommands<K, V> commands) {}
        private static <K, V> Command<V> helper(Codecs<K, V> codecs) {}
        """);

    assertThat(readSource(ExecutionMode.BLOCKING))
        .contains("return Group.walk(this);")
        .doesNotContain("helper");
    assertThat(readSource(ExecutionMode.ASYNC)).doesNotContain("walk");
  }

  @Test
  void aCommandWithoutJavadocFailsTheBuild() throws IOException {
    runGenerator("static <K, V> Command<V> bare(Codecs<K, V> codecs) {}");

    assertThat(diagnostics.getDiagnostics())
        .map(each -> each.getMessage(Locale.ROOT))
        .contains("a command needs Javadoc");
  }

  /** Runs the generator alone. It copies source text, so the API's types need not be there. */
  private void runGenerator(String methods) throws IOException {

    Path file =
        Files.writeString(
            directory.resolve("Group.java"),
            "package %s; @interface CommandGroup {} @CommandGroup class Group { %s }"
                .formatted(CommandGenerator.PACKAGE, methods));
    var compiler = ToolProvider.getSystemJavaCompiler();
    try (var files = compiler.getStandardFileManager(null, null, null)) {
      List<String> options = List.of("-proc:only", "-s", directory.toString());
      var task =
          compiler.getTask(null, files, diagnostics, options, null, files.getJavaFileObjects(file));
      task.setProcessors(List.of(new CommandGenerator()));
      task.call();
    }
  }

  private String readSource(ExecutionMode mode) throws IOException {
    Path packageDirectory = directory.resolve(CommandGenerator.PACKAGE.replace('.', '/'));
    return Files.readString(packageDirectory.resolve(mode.typeName + ".java"))
        .replaceAll("\\s+", " ");
  }
}
