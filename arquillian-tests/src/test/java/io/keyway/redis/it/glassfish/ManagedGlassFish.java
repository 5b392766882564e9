package io.keyway.redis.it.glassfish;

import static java.util.stream.Collectors.joining;

import io.keyway.redis.fixtures.GlassFish;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.FixtureServer;
import io.keyway.redis.it.harness.ServerEnvironment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.h2.jdbcx.JdbcDataSource;
import org.jspecify.annotations.Nullable;

/** GlassFish or Payara, driven through asadmin. */
public final class ManagedGlassFish implements FixtureServer {
  private static final String CREATE_POOL =
      "create-connector-connection-pool --raname redis --steadypoolsize 0"
          + " --connectiondefinition io.keyway.redis.RedisConnectionFactory";

  private final Path home;

  /** The properties of each further factory. Its pool is deleted and created with the adapter. */
  private final Map<String, String> factories = new HashMap<>();

  private GlassFish server;

  public ManagedGlassFish(Path home) {
    this.home = home;
  }

  @Override
  public void start() {
    server = GlassFish.start(home, ServerEnvironment.projectFile(""), JAVA_OPTIONS.split(" "));
    // Payara bundles H2.
    if (!Files.exists(home.resolve("h2db"))) {
      server.asadmin(
          "add-library " + quoteArgument(Archives.jarOf(JdbcDataSource.class).toString()));
    }
    server.asadmin(
        "create-jdbc-connection-pool --restype javax.sql.XADataSource --datasourceclassname %s --property %s ledger"
            .formatted(
                JdbcDataSource.class.getName(),
                formatProperties(
                    Map.of("URL", LEDGER_URL, "user", "ledger", "password", "ledger"))));
    server.asadmin("create-jdbc-resource --connectionpoolid ledger jdbc/ledger");
  }

  @Override
  public void stop() {
    server.close();
  }

  GlassFish fixture() {
    return server;
  }

  @Override
  public URI address() {
    return URI.create(server.url() + "/");
  }

  @Override
  public void deployAdapter() {
    server.deployAdapter();
    factories.forEach((jndiName, properties) -> {
      server.asadmin(CREATE_POOL + " --property " + properties + " " + toPoolName(jndiName));
      server.asadmin(
          "create-connector-resource --poolname " + toPoolName(jndiName) + " " + jndiName);
    });
  }

  @Override
  public void undeployAdapter() {
    // Payara's cascade deletes only the first pool.
    for (String jndiName : factories.keySet()) {
      server.asadmin("delete-connector-connection-pool --cascade=true " + toPoolName(jndiName));
    }
    server.asadmin("delete-connector-connection-pool --cascade=true redis-messaging");
    server.asadmin("undeploy --cascade=true redis");
  }

  @Override
  public void deploy(String name, byte[] archive) {
    try {
      Path file = Files.createDirectories(home.resolve("archives")).resolve(name);
      server.asadmin("deploy " + quoteArgument(Files.write(file, archive).toString()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void undeploy(String name) {
    server.asadmin("undeploy " + Archives.withoutExtension(name));
  }

  /** docs/glassfish.md lists what holds them. */
  @Override
  public boolean releasesClassLoaders() {
    return false;
  }

  @Override
  public void setSystemProperty(String name, @Nullable String value) {
    server.asadmin(
        value == null
            ? "delete-system-property " + name
            : "create-system-properties " + formatProperties(Map.of(name, value)));
  }

  @Override
  public void addFactory(String jndiName, Map<String, String> properties) {
    factories.put(jndiName, formatProperties(properties));
  }

  /** The server makes its own credential of these two properties. */
  @Override
  public void addFactory(
      String jndiName, Map<String, String> properties, String user, String password) {
    Map<String, String> withLogin = new HashMap<>(properties);
    withLogin.put("username", user);
    withLogin.put("password", password);
    addFactory(jndiName, withLogin);
  }

  @Override
  public String log() {
    return server.log();
  }

  private static String toPoolName(String jndiName) {
    return jndiName.replace('/', '-');
  }

  private static String formatProperties(Map<String, String> properties) {
    return quoteArgument(
        properties.entrySet().stream()
            .map(each -> each.getKey() + "=" + each.getValue().replaceAll("[:=]", "\\\\$0"))
            .collect(joining(":")));
  }

  private static String quoteArgument(String argument) {
    return '"' + argument.replace("\\", "\\\\") + '"';
  }
}
