package io.keyway.redis.rar;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.config.Setting;
import io.keyway.redis.fixtures.Certificates;
import io.keyway.redis.fixtures.RedisServer;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.NodeList;

/** What is inside the built redis.rar. */
class ArchiveIT {
  private static final Path ARCHIVE = Path.of("target", "redis.rar");

  @TempDir static Path unpacked;

  @BeforeAll
  static void unpack() throws IOException {
    try (FileSystem archive = FileSystems.newFileSystem(ARCHIVE)) {
      for (String name : listFiles(ARCHIVE)) {
        Files.createDirectories(unpacked.resolve(name).getParent());
        Files.copy(archive.getPath(name), unpacked.resolve(name));
      }
    }
  }

  @Test
  void itHoldsTheDescriptorsAndTwoJars() throws IOException {
    assertThat(listFiles(ARCHIVE))
        .map(name -> name.replaceFirst("-\\d.*\\.jar", ".jar"))
        .containsExactlyInAnyOrder(
            "META-INF/MANIFEST.MF",
            "META-INF/NOTICE",
            "META-INF/licenses/Apache-2.0.txt",
            "META-INF/licenses/bouncycastle-LICENSE.txt",
            "META-INF/licenses/netty-NOTICE.txt",
            "META-INF/licenses/netty-harmony-NOTICE.txt",
            "META-INF/licenses/netty-slf4j-LICENSE.txt",
            "META-INF/ra.xml",
            "META-INF/ironjacamar.xml",
            "connector-api.jar",
            "connector-impl.jar");
  }

  @Test
  void everyClassIsInOurPackagesAndOnlyOnce() throws IOException {
    List<String> files = new ArrayList<>();
    for (Path jar : listJars()) {
      files.addAll(listFiles(jar));
    }

    assertThat(files).noneMatch(name -> name.endsWith("beans.xml"));
    assertThat(files)
        .filteredOn(name -> name.endsWith(".class"))
        // The stubs that let the adapter load where WildFly's interfaces are missing.
        .filteredOn(name -> !name.startsWith("org/jboss/jca/core/spi/statistics/"))
        .allMatch(name -> name.startsWith("io/keyway/redis/"))
        .doesNotHaveDuplicates()
        .contains(
            "io/keyway/redis/RedisConnection.class",
            "io/keyway/redis/shaded/caffeine/cache/Caffeine.class",
            "io/keyway/redis/shaded/netty/buffer/ByteBuf.class");
  }

  @Test
  void bouncyCastleHasEveryReachableClassAndNoProvider() throws IOException {
    String libraryPackage = "io.keyway.redis.shaded.bouncycastle.";
    Path jar = unpacked.resolve("connector-impl.jar");
    StringWriter output = new StringWriter();
    PrintWriter writer = new PrintWriter(output);
    ToolProvider.findFirst("jdeps")
        .orElseThrow()
        .run(writer, writer, "-v", "-filter:none", "-e", libraryPackage + ".*", jar.toString());
    // Each line has the form "source -> target location".
    Map<String, List<String>> dependencies =
        Pattern.compile("(?m)^ +(\\S+) +-> (\\S+)")
            .matcher(output.toString())
            .results()
            .collect(groupingBy(line -> line.group(1), mapping(line -> line.group(2), toList())));
    Set<String> reachable = new HashSet<>();
    Deque<String> pending = new ArrayDeque<>(dependencies.keySet());
    pending.removeIf(name -> !name.startsWith("io.keyway.redis.security."));
    while (!pending.isEmpty()) {
      dependencies.getOrDefault(pending.pop(), List.of()).stream()
          .filter(reachable::add)
          .forEach(pending::add);
    }

    List<String> files = listFiles(jar);
    assertThat(reachable)
        .isNotEmpty()
        .map(name -> name.replace('.', '/') + ".class")
        .filteredOn(name -> !files.contains(name))
        .isEmpty();
    assertThat(files)
        .noneMatch(
            name -> name.contains("bouncycastle/jce") || name.endsWith("java.security.Provider"));
  }

  @Test
  void theDescriptorDeclaresEverySettingAsAStringWithoutAValue() throws Exception {
    assertThat(findPropertyNames("config-property-type = 'java.lang.String'"))
        .containsExactlyElementsOf(Setting.all().stream().map(Setting::name).toList());
    assertThat(findPropertyNames("config-property-value")).isEmpty();
  }

  @Test
  void theDescriptorMarksTheSecretsAsConfidential() throws Exception {
    assertThat(findPropertyNames("config-property-confidential = 'true'"))
        .containsExactlyElementsOf(
            Setting.all().stream().filter(Setting::isSecret).map(Setting::name).toList());
  }

  @Test
  void aProgramCompilesAndRunsWithOnlyTheArchivesJars(@TempDir Path directory) throws Exception {
    Path program =
        Files.writeString(
            directory.resolve("Count.java"),
            """
            class Count {
              public static void main(String[] url) {
                var client = io.keyway.redis.RedisClient.create(url[0]);
                try (var connection = client.lease()) {
                  connection.incrby("count", client.redis().incr("count"));
                }
                client.toolkit().nearCache().get("count");
                client.closeAndWait();
              }
            }
            """);
    Path output = directory.resolve("output.txt");

    try (RedisServer server = RedisServer.builder().mutualTls().start()) {
      Process java =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-cp",
                  String.join(File.pathSeparator, listJars().stream().map(Path::toString).toList()),
                  program.toString(),
                  server.url()
                      + "?connectTimeout=1m&commandTimeout=1m&acquireTimeout=1m"
                      + ("&tlsCertificateAuthority=" + Certificates.authority())
                      + ("&tlsCertificateFile=" + Certificates.rsaClient().certificate())
                      + ("&tlsPrivateKeyFile=" + Certificates.rsaClient().traditionalKey()))
              .redirectErrorStream(true)
              .redirectOutput(output.toFile())
              .start();
      try {
        assertThat(java.waitFor(2, MINUTES)).isTrue();
        assertThat(java.exitValue()).as(Files.readString(output)).isZero();
        assertThat(server.call("GET", "count")).isEqualTo("2");
      } finally {
        java.destroyForcibly();
      }
    }
  }

  /** Returns the names of the properties in ra.xml that meet an XPath condition. */
  private static List<String> findPropertyNames(String condition) throws Exception {
    var descriptor =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(unpacked.resolve("META-INF/ra.xml").toFile());
    String path = "//config-property[" + condition + "]/config-property-name";
    var names =
        (NodeList)
            XPathFactory.newInstance()
                .newXPath()
                .evaluate(path, descriptor, XPathConstants.NODESET);
    return IntStream.range(0, names.getLength())
        .mapToObj(i -> names.item(i).getTextContent())
        .toList();
  }

  private static List<Path> listJars() throws IOException {
    try (Stream<Path> files = Files.list(unpacked)) {
      return files.filter(file -> file.toString().endsWith(".jar")).toList();
    }
  }

  private static List<String> listFiles(Path zip) throws IOException {
    try (ZipFile file = new ZipFile(zip.toFile())) {
      return file.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName).toList();
    }
  }
}
