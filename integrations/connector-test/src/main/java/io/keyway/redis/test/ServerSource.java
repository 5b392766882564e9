package io.keyway.redis.test;

import java.io.File;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;

/** Where a test's server comes from. Equal sources share a {@link ServerPool}. */
sealed interface ServerSource {
  String DEFAULT_IMAGE = "valkey/valkey:9.1";

  TestServer startServer();

  /**
   * It never reads {@code redis.url} or {@code REDIS_URL}, which may name a server with real data.
   */
  static ServerSource choose(
      Function<String, Optional<String>> configuration, @Nullable String searchPath) {
    Function<String, Optional<String>> find =
        name ->
            configuration
                .apply("keyway.test." + name)
                .map(String::strip)
                .filter(value -> !value.isEmpty());
    Optional<String> url = find.apply("url");
    if (url.isPresent() && find.apply("flushDatabase").filter(Boolean::parseBoolean).isEmpty()) {
      throw new ExtensionConfigurationException(
          "the database at keyway.test.url would be flushed before each test. If it holds nothing of value, set keyway.test.flushDatabase=true.");
    }
    return url.<ServerSource>map(Existing::new)
        .or(() -> find.apply("server").map(Program::new))
        .or(() -> find.apply("image").map(Image::new))
        .or(() -> findProgram(Objects.requireNonNullElse(searchPath, "")).map(Program::new))
        .orElseGet(() -> new Image(DEFAULT_IMAGE));
  }

  private static Optional<String> findProgram(String searchPath) {
    return Stream.of("valkey-server", "redis-server", "redis-server.exe")
        .flatMap(name ->
            Stream.of(searchPath.split(File.pathSeparator, -1))
                .filter(directory -> !directory.isEmpty())
                .map(directory -> new File(directory, name)))
        .filter(file -> file.isFile() && file.canExecute())
        .map(File::getPath)
        .findFirst();
  }

  record Existing(String url) implements ServerSource {
    @Override
    public TestServer startServer() {
      return new TestServer(url, () -> {});
    }

    /** Omits the URL, which may hold a password. */
    @Override
    public String toString() {
      return "an existing server";
    }
  }

  record Program(String path) implements ServerSource {
    @Override
    public TestServer startServer() {
      return ServerProcesses.start(path);
    }
  }

  record Image(String name) implements ServerSource {
    @Override
    public TestServer startServer() {
      try {
        Class.forName(
            "org.testcontainers.containers.GenericContainer", false, Image.class.getClassLoader());
      } catch (ClassNotFoundException e) {
        throw new ExtensionConfigurationException(
            "no Redis server is available for the test. Put valkey-server or redis-server on the PATH, add the dependency org.testcontainers:testcontainers, or set keyway.test.server or keyway.test.url.",
            e);
      }
      return ServerContainers.start(name);
    }
  }
}
