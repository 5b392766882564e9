package io.keyway.redis.benchmarks;

import static io.keyway.redis.benchmarks.Options.TARGET;
import static java.util.stream.Collectors.joining;

import io.keyway.redis.fixtures.WildFly;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;

/** The WildFly that the build unpacked for the benchmarks, and what is deployed in it. */
final class WildFlyInstallation {
  static final String TRIAL_PATH = "/benchmarks" + TrialServlet.PATH;

  private static final Path HOME = TARGET.resolve("wildfly");
  private static final Path WAR = TARGET.resolve("benchmarks.war");
  static final Path RAR = TARGET.resolve("../../../connector-rar/target/redis.rar");

  private WildFlyInstallation() {}

  /** Must precede {@link #server()}, and may be repeated. */
  static void prepare() throws IOException {
    enlargeBeanPool();
    writeLibrariesModule();
    writeWar();
  }

  static WildFly.Builder server() {
    return WildFly.at(HOME).deploy(RAR, WAR);
  }

  /** The default is 16 beans for each core, which would make callers queue on a small machine. */
  private static void enlargeBeanPool() throws IOException {
    Path file = HOME.resolve("standalone/configuration/standalone.xml");
    String enlarged = "max-pool-size=\"1024\"";
    String configuration =
        Files.readString(file).replace("derive-size=\"from-worker-pools\"", enlarged);
    if (!configuration.contains(enlarged)) {
      throw new IOException("Found no pool of stateless beans to enlarge in " + file);
    }
    Files.writeString(file, configuration);
  }

  /**
   * The class path as a module, less Keyway, which must come from redis.rar. In the WAR, these jars
   * would be copied and scanned at every start.
   */
  private static void writeLibrariesModule() throws IOException {
    String roots =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(entry -> new File(entry).getName().matches("(?!connector-).*\\.jar"))
            .map(jar -> "<resource-root path=\"" + jar.replace("&", "&amp;") + "\"/>")
            .collect(joining("\n"));
    Files.writeString(
        Files.createDirectories(HOME.resolve("modules/libraries/main")).resolve("module.xml"),
        """
        <module xmlns="urn:jboss:module:1.9" name="libraries">
          <resources>%s</resources>
          <dependencies><module name="java.se"/><module name="jdk.unsupported"/><module name="jakarta.servlet.api"/></dependencies>
        </module>
        """
            .formatted(roots));
  }

  private static void writeWar() throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Dependencies", "libraries services, jdk.management");
    try (JarOutputStream war = new JarOutputStream(Files.newOutputStream(WAR), manifest)) {
      for (String jar : List.of("benchmarks.jar", "connector-cdi.jar")) {
        war.putNextEntry(new JarEntry("WEB-INF/lib/" + jar));
        Files.copy(TARGET.resolve(jar), war);
      }
    }
  }
}
