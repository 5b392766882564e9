package io.keyway.redis.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.Redis;
import io.keyway.redis.Script;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lua and password files with a byte order mark or in an encoding other than UTF-8. */
class TextFilesTest extends ContractTestBase {
  private static final String SOURCE = "return 'café'\r\n";

  @TempDir Path directory;

  private interface ResourceOwner {}

  /** Returns a class whose class loader finds resources in {@link #directory}. */
  private Class<?> loadBaseClass() throws Exception {
    URL testClasses = getClass().getProtectionDomain().getCodeSource().getLocation();
    URL[] classPath = {directory.toUri().toURL(), testClasses};
    return closeAfter(new URLClassLoader(classPath, null)).loadClass(ResourceOwner.class.getName());
  }

  @Test
  void aByteOrderMarkIsRemovedFromEachLuaFile() throws Exception {
    Files.writeString(directory.resolve("library.lua"), "\uFEFFlocal unused = 1", UTF_8);
    Files.writeString(directory.resolve("main.lua"), "\uFEFF" + SOURCE, UTF_8);
    Redis redis = client().redis();

    for (Script script :
        List.of(
            Script.fromResource(loadBaseClass(), "/library.lua", "/main.lua"),
            Script.of("\uFEFF" + SOURCE))) {
      assertThat(redis.eval(script, List.of(), List.of()).asString()).isEqualTo("café");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"windows-1252", "UTF-16", "UTF-16LE"})
  void aLuaFileInAnotherEncodingIsRejected(String encoding) throws IOException {
    String source = encoding.startsWith("UTF-16") ? "return 1" : SOURCE;
    Files.writeString(directory.resolve("main.lua"), source, Charset.forName(encoding));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Script.fromResource(loadBaseClass(), "/main.lua"))
        .withMessageContainingAll("main.lua", "save it as UTF-8");
  }

  @ParameterizedTest
  @ValueSource(strings = {"windows-1252", "UTF-16", "UTF-16LE"})
  void aPasswordFileInAnotherEncodingIsRejected(String encoding) throws IOException {
    String password = encoding.startsWith("UTF-16") ? "hunter2" : "hunter2é";
    Path file =
        Files.writeString(directory.resolve("password"), password, Charset.forName(encoding));

    assertThatThrownBy(() -> client("passwordFile=" + file).redis().get("key"))
        .hasMessageContainingAll("passwordFile " + file, "save it as UTF-8")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void anEmptyLuaFileIsRejected() throws IOException {
    Files.writeString(directory.resolve("main.lua"), "\n");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Script.fromResource(loadBaseClass(), "/main.lua"))
        .withMessageContaining("main.lua is empty");
  }
}
