package io.keyway.redis.it.wildfly;

import static org.jboss.as.controller.client.helpers.Operations.createAddOperation;
import static org.jboss.as.controller.client.helpers.Operations.createAddress;
import static org.jboss.as.controller.client.helpers.Operations.createOperation;
import static org.jboss.as.controller.client.helpers.Operations.createRemoveOperation;
import static org.jboss.as.controller.client.helpers.Operations.createWriteAttributeOperation;

import io.keyway.redis.fixtures.Loopback;
import io.keyway.redis.it.harness.ApplicationServer;
import io.keyway.redis.it.harness.ServerEnvironment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jboss.dmr.ModelNode;
import org.jspecify.annotations.Nullable;

/** WildFly, driven through its management interface. */
public final class ManagedWildFly implements ApplicationServer {

  private final Path home;
  private final Path log;
  private final int httpPort = Loopback.findFreePort();
  private final int managementPort = Loopback.findFreePort();
  private final Set<String> systemProperties = new HashSet<>();

  public ManagedWildFly(Path home) throws IOException {
    this.home = home;
    this.log = home.resolve("standalone/log/server.log");
    Files.deleteIfExists(log);
  }

  Path home() {
    return home;
  }

  String controller() {
    return Loopback.HOST + ":" + managementPort;
  }

  @Override
  public Map<String, String> arquillianProperties() {
    return Map.of(
        "jbossHome",
        home.toString(),
        // Read-only, so that one run's changes do not reach the next.
        "readOnlyServerConfig",
        "standalone.xml",
        "managementAddress",
        Loopback.HOST,
        "managementPort",
        String.valueOf(managementPort),
        "startupTimeoutInSeconds",
        "300",
        "javaVmArguments",
        JAVA_OPTIONS,
        "jbossArguments",
        String.join(
            " ",
            "-Djboss.bind.address=" + Loopback.HOST,
            "-Djboss.bind.address.management=" + Loopback.HOST,
            "-Djboss.http.port=" + httpPort,
            "-Djboss.https.port=" + Loopback.findFreePort(),
            "-Djboss.management.http.port=" + managementPort));
  }

  @Override
  public URI address() {
    return URI.create("http://" + Loopback.HOST + ":" + httpPort + "/");
  }

  @Override
  public void deployAdapter() {
    try {
      deploy("redis.rar", Files.readAllBytes(ServerEnvironment.adapterFile()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void undeployAdapter() {
    undeploy("redis.rar");
  }

  @Override
  public void deploy(String name, byte[] archive) {
    management().deploy(name, archive);
  }

  @Override
  public void undeploy(String name) {
    ModelNode deployment = createAddress("deployment", name);
    execute(createOperation("undeploy", deployment));
    execute(createRemoveOperation(deployment));
  }

  @Override
  public void setSystemProperty(String name, @Nullable String value) {
    ModelNode property = createAddress("system-property", name);
    if (systemProperties.remove(name)) {
      execute(createRemoveOperation(property));
    }
    if (value != null) {
      add(property, Map.of("value", value));
      systemProperties.add(name);
    }
  }

  @Override
  public void addFactory(String jndiName, Map<String, String> properties) {
    define(jndiName, properties, "security-application", "true");
  }

  @Override
  public void addFactory(
      String jndiName, Map<String, String> properties, String user, String password) {
    ModelNode login =
        createAddOperation(
            createAddress("subsystem", "elytron", "authentication-configuration", user));
    login.get("authentication-name").set(user);
    login.get("credential-reference", "clear-text").set(password);
    execute(login);
    ModelNode context =
        createAddOperation(createAddress("subsystem", "elytron", "authentication-context", user));
    context.get("match-rules").add().get("authentication-configuration").set(user);
    execute(context);
    define(jndiName, properties, "authentication-context", user);
  }

  private void define(
      String jndiName, Map<String, String> properties, String security, String securityValue) {
    String name = jndiName.replace('/', '-');
    ModelNode adapter = createAddress("subsystem", "resource-adapters", "resource-adapter", name);
    add(adapter, Map.of("archive", "redis.rar"));
    ModelNode definition = adapter.clone().add("connection-definitions", name);
    add(
        definition,
        Map.of(
            "class-name",
            "io.keyway.redis.jca.outbound.RedisManagedConnectionFactory",
            "jndi-name",
            "java:/" + jndiName,
            security,
            securityValue));
    properties.forEach((property, value) ->
        add(definition.clone().add("config-properties", property), Map.of("value", value)));
  }

  @Override
  public void enableMessageDrivenBeans() {
    ModelNode ejb = createAddress("subsystem", "ejb3");
    execute(createWriteAttributeOperation(ejb, "default-resource-adapter-name", "redis"));
    execute(createWriteAttributeOperation(ejb, "default-mdb-instance-pool", "mdb-strict-max-pool"));
  }

  @Override
  public String log() {
    try {
      return Files.readString(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void add(ModelNode address, Map<String, String> attributes) {
    ModelNode add = createAddOperation(address);
    attributes.forEach((name, value) -> add.get(name).set(value));
    execute(add);
  }

  Management management() {
    return new Management(managementPort);
  }

  private void execute(ModelNode operation) {
    management().execute(operation);
  }
}
