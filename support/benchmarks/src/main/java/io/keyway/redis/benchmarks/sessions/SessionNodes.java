package io.keyway.redis.benchmarks.sessions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.keyway.redis.benchmarks.clients.ClientVariant;
import io.keyway.redis.fixtures.Loopback;
import io.keyway.redis.fixtures.WildFly;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Collectors;

/** Two WildFly nodes that share their sessions through one library. */
public final class SessionNodes implements AutoCloseable {
  private static final String DISTRIBUTABLE_WEB =
      """
      <distributable-web xmlns="urn:jboss:distributable-web:4.0">
        <infinispan-session-management cache-container="web" granularity="GRANULARITY">
          <no-affinity/>
        </infinispan-session-management>
      </distributable-web>
      """;

  private static final String TCPPING =
      """
      <protocol type="org.jgroups.protocols.TCPPING">
        <property name="initial_hosts">HOSTS</property>
        <property name="port_range">0</property>
      </protocol>
      """;

  private final List<WildFly> nodes = new ArrayList<>();

  /**
   * Starts the nodes for all variants of {@code variant}'s library.
   *
   * @param target the build directory, which has WildFly and Keyway's jars
   */
  public SessionNodes(
      ClientVariant variant, Path target, Path rar, URI redis, List<String> jvmFlags)
      throws IOException {
    Path[] archives = writeArchives(variant, target, rar);
    List<Integer> clusterPorts = List.of(Loopback.findFreePort(), Loopback.findFreePort());
    try {
      for (int port : clusterPorts) {
        WildFly.Builder node =
            WildFly.at(target.resolve("wildfly"))
                .deploy(archives)
                .property("redis.url", redis.toString())
                .property("jboss.node.name", "node" + port)
                .javaOptions(jvmFlags.toArray(String[]::new));
        if (isDistributable(variant)) {
          String configuration = createClusterConfiguration(target, port, clusterPorts);
          node.property("jboss.ajp.port", String.valueOf(Loopback.findFreePort()))
              .editConfiguration("standalone.xml", _ -> configuration);
        }
        nodes.add(node.start());
      }
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  private static boolean isDistributable(ClientVariant variant) {
    return variant.library().equals(ClientVariant.DISTRIBUTABLE.library());
  }

  /** Returns standalone-ha.xml without multicast, so that the cluster stays on loopback. */
  private static String createClusterConfiguration(Path target, int port, List<Integer> ports)
      throws IOException {
    String hosts =
        ports.stream()
            .map(each -> Loopback.HOST + "[" + each + "]")
            .collect(Collectors.joining(","));
    return Files.readString(target.resolve("wildfly/standalone/configuration/standalone-ha.xml"))
        .replace("stack=\"udp\"", "stack=\"tcp\"")
        .replaceFirst("(?s)<stack name=\"udp\">.*?</stack>", "")
        .replaceFirst("(?s)<subsystem xmlns=\"urn:jboss:domain:modcluster.*?</subsystem>", "")
        .replaceFirst("<socket-protocol type=\"MPING\".*/>", TCPPING.replace("HOSTS", hosts))
        .replace("port=\"7600\"", "port=\"" + port + "\"");
  }

  private static Path[] writeArchives(ClientVariant variant, Path target, Path rar)
      throws IOException {
    if (isDistributable(variant)) {
      return new Path[] {
        writeDistributableWar(ClientVariant.DISTRIBUTABLE, target, "SESSION"),
        writeDistributableWar(ClientVariant.DISTRIBUTABLE_ATTRIBUTES, target, "ATTRIBUTE")
      };
    }
    Map<String, byte[]> files = new HashMap<>();
    if (variant.isPeer()) {
      files.put("META-INF/MANIFEST.MF", "Dependencies: libraries\n".getBytes(UTF_8));
      addClass(files, "SpringSessionListener");
      return new Path[] {writeWar(variant, target, files)};
    }
    for (String jar : List.of("connector-cdi.jar", "connector-sessions.jar")) {
      files.put("WEB-INF/lib/" + jar, Files.readAllBytes(target.resolve(jar)));
    }
    return new Path[] {rar, writeWar(variant, target, files)};
  }

  private static Path writeDistributableWar(ClientVariant variant, Path target, String granularity)
      throws IOException {
    Map<String, byte[]> files = new HashMap<>();
    files.put(
        "WEB-INF/web.xml",
        "<web-app xmlns='https://jakarta.ee/xml/ns/jakartaee' version='6.0'><distributable/></web-app>"
            .getBytes(UTF_8));
    files.put(
        "WEB-INF/distributable-web.xml",
        DISTRIBUTABLE_WEB.replace("GRANULARITY", granularity).getBytes(UTF_8));
    return writeWar(variant, target, files);
  }

  /** Every WAR has CDI, as Keyway's must. */
  private static Path writeWar(ClientVariant variant, Path target, Map<String, byte[]> files)
      throws IOException {
    addClass(files, "AttributeServlet");
    files.put("WEB-INF/beans.xml", new byte[0]);
    Path path = target.resolve(variant + ".war");
    try (var war = new JarOutputStream(Files.newOutputStream(path))) {
      for (Map.Entry<String, byte[]> file : files.entrySet()) {
        war.putNextEntry(new JarEntry(file.getKey()));
        war.write(file.getValue());
      }
    }
    return path;
  }

  /** By name, since the servlet API is not on this JVM's class path. */
  private static void addClass(Map<String, byte[]> files, String simpleName) throws IOException {
    String path =
        SessionNodes.class.getPackageName().replace('.', '/') + "/" + simpleName + ".class";
    try (InputStream bytes = SessionNodes.class.getResourceAsStream("/" + path)) {
      files.put("WEB-INF/classes/" + path, requireNonNull(bytes).readAllBytes());
    }
  }

  /** Returns a client of {@code variant}'s application. */
  public SessionClient openClient(ClientVariant variant) {
    return new SessionClient(
        nodes.stream().map(node -> URI.create(node.url() + "/" + variant + "/session")).toList());
  }

  /** Returns what both nodes have logged. */
  public String readLogs() {
    return nodes.stream().map(WildFly::log).collect(Collectors.joining());
  }

  @Override
  public void close() {
    for (WildFly node : nodes) {
      node.kill();
      node.close();
    }
  }
}
