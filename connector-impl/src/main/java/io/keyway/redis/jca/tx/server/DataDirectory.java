package io.keyway.redis.jca.tx.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** The directory for the files that belong to this node, like its transaction manager's log. */
public record DataDirectory(Path path) {
  /** The system properties of WildFly, of Payara and GlassFish, and of Open Liberty. */
  private static final List<String> SERVER_PROPERTIES =
      List.of("jboss.server.data.dir", "com.sun.aas.instanceRoot", "server.output.dir");

  /** Returns the directory that {@code dataDirectory} names, or else the one in the server. */
  public static Optional<DataDirectory> find(Settings settings) {
    return settings
        .find(Setting.DATA_DIRECTORY)
        .or(DataDirectory::findInServer)
        .map(DataDirectory::new);
  }

  private static Optional<Path> findInServer() {
    return SERVER_PROPERTIES.stream()
        .map(System::getProperty)
        .filter(Objects::nonNull)
        .findFirst()
        .map(directory -> Path.of(directory, "keyway"));
  }

  /**
   * Returns an ID that survives a restart. It depends on a random file and on that file's path, so
   * a server directory that was copied to another path has an ID of its own.
   */
  public String readOrCreateNodeId() throws IOException {
    Path file = path.resolve("node-id");
    // Each adapter in the JVM has its own instance.
    synchronized (DataDirectory.class) {
      if (Files.notExists(file)) {
        createFile("node-id", UUID.randomUUID().toString().getBytes(UTF_8));
      }
    }
    String identity = Files.readString(file).strip() + file.toRealPath();
    return UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)).toString();
  }

  /** Creates a file atomically and durably. On a POSIX file system, only its owner can read it. */
  public Path createFile(String name, byte[] content) throws IOException {
    Path temporary = Files.createTempFile(Files.createDirectories(path), null, null);
    try {
      Files.write(temporary, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
      Path file = Files.move(temporary, path.resolve(name));
      syncDirectory();
      return file;
    } finally {
      Files.deleteIfExists(temporary);
    }
  }

  /** Without this, a power failure can undo the rename of a file whose content was synced. */
  private void syncDirectory() {
    try (FileChannel directory = FileChannel.open(path)) {
      directory.force(true);
    } catch (IOException _) {
      // Windows cannot open a directory.
    }
  }

  /** Returns the files whose names start with {@code prefix}, sorted by name. */
  public List<Path> listFiles(String prefix) throws IOException {
    try (Stream<Path> files = Files.list(path)) {
      return files
          .filter(file -> String.valueOf(file.getFileName()).startsWith(prefix))
          .sorted()
          .toList();
    } catch (NoSuchFileException _) {
      return List.of();
    }
  }
}
