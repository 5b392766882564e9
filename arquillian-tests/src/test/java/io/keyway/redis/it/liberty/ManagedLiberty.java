package io.keyway.redis.it.liberty;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.stream.Collectors.joining;

import io.keyway.redis.fixtures.Liberty;
import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.FixtureServer;
import io.keyway.redis.it.harness.ServerEnvironment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.h2.jdbcx.JdbcDataSource;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.jspecify.annotations.Nullable;

/** Open Liberty, driven by adding files to its configuration and reading its log. */
public final class ManagedLiberty implements FixtureServer {
  private static final String ADAPTER_INSTALLED = "J2CA7001I";
  private static final String ADAPTER_FAILED = "J2CA7002E";
  private static final String STARTED = "CWWKZ0001I";
  private static final String FAILED = "CWWKZ00(0[24]E|05E|12I|14W)";

  private final Path home;
  private final StringBuilder factories = new StringBuilder();
  private Liberty server;
  private Application properties;

  public ManagedLiberty(Path home) {
    this.home = home;
  }

  @Override
  public void start() {
    String configuration =
        """
        <featureManager>
          <feature>cdi-4.0</feature>
          <feature>concurrent-3.0</feature>
          <feature>connectors-2.1</feature>
          <feature>enterpriseBeansLite-4.0</feature>
          <feature>jndi-1.0</feature>
          <feature>jsonb-3.0</feature>
          <feature>mdb-4.0</feature>
          <feature>persistence-3.1</feature>
          <feature>restfulWS-3.1</feature>
          <feature>servlet-6.0</feature>
        </featureManager>
        <executor coreThreads="16"/>
        <webContainer deferServletLoad="false"/>
        <library id="h2"><file name="%s"/></library>
        <dataSource id="DefaultDataSource" type="javax.sql.DataSource">
          <jdbcDriver libraryRef="h2" javax.sql.DataSource="org.h2.jdbcx.JdbcDataSource"/>
          <properties URL="jdbc:h2:mem:default;DB_CLOSE_DELAY=-1"/>
        </dataSource>
        <dataSource jndiName="jdbc/ledger" type="javax.sql.XADataSource">
          <jdbcDriver libraryRef="h2" javax.sql.XADataSource="org.h2.jdbcx.JdbcDataSource"/>
          <properties URL="%s"/>
        </dataSource>
        """
            .formatted(Archives.jarOf(JdbcDataSource.class), LEDGER_URL);
    server = Liberty.start(home, configuration, JAVA_OPTIONS.split(" "));
    properties =
        Application.deploy(
            ShrinkWrap.create(WebArchive.class, "properties.war").addClass(PropertySetter.class));
  }

  @Override
  public void stop() {
    server.close();
  }

  Liberty fixture() {
    return server;
  }

  @Override
  public URI address() {
    return URI.create(server.url() + "/");
  }

  @Override
  public void deployAdapter() {
    try {
      Files.copy(
          ServerEnvironment.adapterFile(),
          server.sharedResources().resolve("redis.rar"),
          REPLACE_EXISTING);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String xml =
        "<server><include location='%s'/>%s</server>"
            .formatted(
                escapeXml(ServerEnvironment.projectFile("servers/liberty.xml").toString()),
                factories);
    addConfiguration("redis.rar", xml, ADAPTER_INSTALLED, ADAPTER_FAILED);
  }

  @Override
  public void undeployAdapter() {
    server.unconfigure("redis.rar");
  }

  /** An application with a file under servers/ is deployed by that. */
  @Override
  public void deploy(String name, byte[] archive) {
    Path shippedConfiguration =
        ServerEnvironment.projectFile(
            "servers/liberty-" + Archives.withoutExtension(name) + ".xml");
    try {
      Files.write(server.apps().resolve(name), archive);
      String xml =
          Files.exists(shippedConfiguration)
              ? Files.readString(shippedConfiguration)
              : ApplicationXml.of(name, archive);
      addConfiguration(name, xml, STARTED, FAILED);
    } catch (IOException | ClassNotFoundException e) {
      throw new AssertionError(e);
    }
  }

  private void addConfiguration(String name, String xml, String success, String failure) {
    String logged = server.configure(name, xml, success + "|" + failure);
    if (!logged.contains(success)) {
      server.unconfigure(name);
      throw new IllegalStateException(logged);
    }
  }

  @Override
  public void undeploy(String name) {
    server.unconfigure(name);
  }

  @Override
  public void setSystemProperty(String name, @Nullable String value) {
    try {
      properties.get(
          "set?name=" + name + (value == null ? "" : "&value=" + URLEncoder.encode(value, UTF_8)));
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void addFactory(String jndiName, Map<String, String> properties) {
    defineFactory(jndiName, properties, "");
  }

  @Override
  public void addFactory(
      String jndiName, Map<String, String> properties, String user, String password) {
    defineFactory(
        jndiName,
        properties,
        """
        <containerAuthData user="%s" password="%s"/>
        <connectionManager enableContainerAuthForDirectLookups="true"/>
        """
            .formatted(escapeXml(user), escapeXml(password)));
  }

  private void defineFactory(
      String jndiName, Map<String, String> properties, String childElements) {
    String attributes =
        properties.entrySet().stream()
            .map(each -> each.getKey() + "='" + escapeXml(each.getValue()) + "'")
            .collect(joining(" "));
    factories.append(
        "<connectionFactory jndiName='%s'><properties.redis %s/>%s</connectionFactory>"
            .formatted(jndiName, attributes, childElements));
  }

  @Override
  public String log() {
    return server.log();
  }

  private static String escapeXml(String text) {
    return text.replace("&", "&amp;").replace("'", "&apos;").replace("<", "&lt;");
  }
}
