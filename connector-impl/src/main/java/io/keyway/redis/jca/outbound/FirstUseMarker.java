package io.keyway.redis.jca.outbound;

import static io.keyway.redis.RedisException.Reason.INVALID_SETTINGS;

import io.keyway.redis.RedisException;
import io.keyway.redis.config.Settings;
import io.keyway.redis.jca.tx.server.DataDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Records whether this node has ever used the default factory for messages. Until then it has no XA
 * branch to recover, so the server's periodic recovery need not connect to Redis.
 *
 * <p>The record is a file, since after a crash recovery can run before any application has started.
 * If the file is lost, a branch that the transaction log lists is still recovered, and any other
 * once an application has injected a sender or used the factory.
 */
final class FirstUseMarker {
  private static final String FILE_NAME = "messaging-used";

  /** Null once the factory is used, or if that cannot be recorded. */
  private volatile @Nullable DataDirectory directoryWhileUnused;

  FirstUseMarker(Settings settings) {
    directoryWhileUnused =
        DataDirectory.find(settings)
            .filter(directory -> canCreate(directory.path().resolve(FILE_NAME)))
            .orElse(null);
  }

  private static boolean canCreate(Path file) {
    return Files.notExists(file)
        && Stream.iterate(file.toAbsolutePath(), Objects::nonNull, Path::getParent)
            .filter(Files::exists)
            .findFirst()
            .filter(Files::isWritable)
            .isPresent();
  }

  boolean isUnused() {
    return directoryWhileUnused != null;
  }

  /** Must return before the factory prepares a branch. */
  synchronized void recordUse() {
    DataDirectory directory = directoryWhileUnused;
    if (directory == null) {
      return;
    }
    try {
      directory.createFile(FILE_NAME, new byte[0]);
    } catch (IOException e) {
      if (!Files.exists(directory.path().resolve(FILE_NAME))) { // Else another factory created it.
        throw new RedisException(
            INVALID_SETTINGS, false, "cannot write to dataDirectory " + directory.path(), e);
      }
    }
    directoryWhileUnused = null;
  }
}
