package io.keyway.redis.it.wildfly;

import static io.keyway.redis.it.harness.ServerEnvironment.redis;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.fixtures.Loopback;
import io.keyway.redis.it.harness.ServerEnvironment;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the manual's CLI commands, in their order, with the test's Redis as the server. */
@ArquillianTest
@RunAsClient
class ManualIT {
  @Test
  void everyCommandInTheManualSucceeds(@TempDir Path directory) throws Exception {
    // The ready script takes the place of the page's deploy command, on a server not yet set up.
    String script =
        "/subsystem=ejb3:undefine-attribute(name=default-resource-adapter-name)\n"
            + Files.readString(ServerEnvironment.projectFile("servers/wildfly.cli"))
            + "/subsystem=ejb3:read-attribute(name=default-resource-adapter-name)";
    String commands =
        String.join("", Cli.readCodeBlocks("docs/wildfly.md"))
            .replace("deploy connector-rar/target/redis.rar", script)
            .replace("cache-1:6379", Loopback.HOST + ":" + redis().port());
    redis().call("ACL", "SETUSER", "orders", "on", ">change-me", "~*", "+@all");
    long hellos = redis().countCommandCalls("hello");
    ServerEnvironment.undeployAdapter();
    ServerEnvironment.server().setSystemProperty("redis.url", null);

    try {
      ManagedWildFly server = (ManagedWildFly) ServerEnvironment.server();
      String output = new Cli(server.home(), server.controller(), directory).run(commands);

      assertThat(output).doesNotContain("\"failed\"").containsPattern("\"result\" => \\[true]");
      assertThat(output).contains("\"result\" => \"redis\"");
      assertThat(output).contains("answered PING");
      assertThat(redis().countCommandCalls("hello")).isGreaterThan(hellos);
    } finally {
      ServerEnvironment.redeployAdapter(redis().url());
    }
  }
}
