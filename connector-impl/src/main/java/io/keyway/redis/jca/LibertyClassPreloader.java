package io.keyway.redis.jca;

import io.keyway.redis.Redis;
import io.keyway.redis.util.SafeLogger;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Open Liberty deletes the archive's jars before it stops the adapter. A class first used during
 * the stop could then not be loaded, and sockets and threads would leak. So all classes are loaded
 * at start.
 */
final class LibertyClassPreloader {
  private static final System.Logger LOG =
      SafeLogger.getLogger(LibertyClassPreloader.class.getName());
  private static final ClassLoader LOADER = LibertyClassPreloader.class.getClassLoader();
  private static final String SUFFIX = ".class";

  private LibertyClassPreloader() {}

  /** Does nothing on another server. */
  static void preload() {
    if (LOADER.getClass().getName().startsWith("com.ibm.ws.")) {
      loadJarOf(Redis.class);
      loadJarOf(LibertyClassPreloader.class);
    }
  }

  private static void loadJarOf(Class<?> member) {
    var location = member.getProtectionDomain().getCodeSource().getLocation();
    try (ZipFile jar = new ZipFile(Path.of(location.toURI()).toFile())) {
      jar.stream()
          .map(ZipEntry::getName)
          .filter(path -> path.startsWith("io/keyway/") && path.endsWith(SUFFIX))
          .forEach(LibertyClassPreloader::load);
    } catch (IOException | URISyntaxException e) {
      LOG.log(Level.WARNING, "removing redis.rar from the running server may leave threads", e);
    }
  }

  private static void load(String path) {
    String name = path.substring(0, path.length() - SUFFIX.length()).replace('/', '.');
    try {
      Class.forName(name, false, LOADER);
    } catch (ClassNotFoundException | LinkageError _) {
      // Netty has classes for libraries that the archive does not contain, and never loads them.
    }
  }
}
