package io.keyway.redis.it.wildfly;

import io.keyway.redis.fixtures.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jboss.as.controller.client.ModelControllerClient;
import org.jboss.as.controller.client.ModelControllerClientConfiguration;
import org.jboss.as.controller.client.helpers.Operations;
import org.jboss.dmr.ModelNode;

/** The management interface of a WildFly on loopback. */
public record Management(int port) {
  private static final Pattern COMMAND = Pattern.compile("([^:]*):([\\w-]+)(?:\\((.*)\\))?");
  private static final Pattern PAIR = Pattern.compile("([\\w-]+)=(?:\"([^\"]*)\"|([^/,]+))");

  /**
   * Runs a command of the CLI's simplest form, {@code /a=b:operation(c=d)}, without starting it.
   */
  public ModelNode run(String command) {
    // A resource's name has its colons and slashes escaped.
    Matcher parts = COMMAND.matcher(command.replace("\\:", "%3A").replace("\\/", "%2F"));
    if (!parts.matches()) {
      throw new IllegalArgumentException(command);
    }
    ModelNode address = new ModelNode().setEmptyList();
    for (Matcher pair = PAIR.matcher(parts.group(1)); pair.find(); ) {
      address.add(pair.group(1), valueOf(pair).replace("%3A", ":").replace("%2F", "/"));
    }
    ModelNode operation = Operations.createOperation(parts.group(2), address);
    for (Matcher pair = PAIR.matcher(String.valueOf(parts.group(3))); pair.find(); ) {
      operation.get(pair.group(1)).set(valueOf(pair));
    }
    return execute(operation);
  }

  private static String valueOf(Matcher pair) {
    return pair.group(2) != null ? pair.group(2) : pair.group(3);
  }

  /** Deploys an archive, or throws as {@link #execute} does. */
  public void deploy(String name, byte[] archive) {
    ModelNode add = Operations.createAddOperation(Operations.createAddress("deployment", name));
    add.get("content").add().get("bytes").set(archive);
    add.get("enabled").set(true);
    execute(add);
  }

  /** Returns the operation's result, or throws {@link IllegalStateException} with its failure. */
  ModelNode execute(ModelNode operation) {
    var connection =
        new ModelControllerClientConfiguration.Builder()
            .setHostName(Loopback.HOST)
            .setPort(port)
            .setConnectionTimeout(60_000)
            .build();
    try (var client = ModelControllerClient.Factory.create(connection)) {
      ModelNode result = client.execute(operation);
      if (!Operations.isSuccessfulOutcome(result)) {
        throw new IllegalStateException(Operations.getFailureDescription(result).asString());
      }
      return Operations.readResult(result);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
