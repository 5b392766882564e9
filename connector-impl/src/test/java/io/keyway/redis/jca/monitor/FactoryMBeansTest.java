package io.keyway.redis.jca.monitor;

import static java.lang.management.ManagementFactory.getPlatformMBeanServer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Diagnostics;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.client.DiagnosticsSnapshot;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.jca.FakeContainer;
import io.keyway.redis.jca.RedisResourceAdapter;
import io.keyway.redis.jca.outbound.RedisManagedConnectionFactory;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ManagedConnection;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The MBeans on a server that tells an adapter neither a factory's name nor its removal. */
@Timeout(60)
class FactoryMBeansTest {
  @AutoClose private final RedisServer server = RedisServer.start();
  @AutoClose private final FakeContainer container = new FakeContainer();
  private final RedisResourceAdapter adapter = container.start(new RedisResourceAdapter());

  @AfterEach
  void stop() {
    adapter.stop();
  }

  @Test
  void mbeansAreNamedByClientNameOrAddressAndUnregisteredAtStop() throws Exception {
    server.call("ACL", "SETUSER", "shop", "on", ">hush-hush", "~*", "+@all");
    String url = server.url().replace("//", "//shop:hush-hush@");
    List<RedisConnectionFactory> inUse =
        List.of(
            createAndUseFactory(url + "/1"),
            createAndUseFactory(url + "/1?maxLeases=2"),
            createAndUseFactory(url + "?clientName=carts"));

    String byAddress = "type=ConnectionFactory,name=\"" + server.address() + "/1\"";
    assertThat(queryMBeanNames())
        .extracting(ObjectName::getKeyPropertyListString)
        .containsExactlyInAnyOrder(
            byAddress, byAddress + ",instance=2", "type=ConnectionFactory,name=carts");
    adapter.stop();
    assertThat(queryMBeanNames()).isEmpty();
    assertThat(inUse).hasSize(3); // Keeps them from being collected before this.
  }

  @Test
  void theMBeanOfAPoolThatTheServerDroppedIsUnregisteredOnceItIsCollected() throws Exception {
    createAndUseFactory(server.url() + "?clientName=dropped");
    RedisConnectionFactory kept = createAndUseFactory(server.url() + "?clientName=kept");

    await()
        .untilAsserted(() -> {
          System.gc();
          kept.redis().get("key");
          assertThat(queryMBeanNames())
              .map(name -> name.getKeyProperty("name"))
              .containsExactly("kept");
        });
  }

  @Test
  void everyDiagnosticIsAnAttributeAndEveryAttributeIsInTheManual() throws Exception {
    Set<String> attributeNames =
        new FactoryAttributes("", "", () -> DiagnosticsSnapshot.EMPTY)
            .asStatistics(() -> "")
            .getNames();
    String manual = Files.readString(Path.of("../docs/monitoring.md"));

    for (Method diagnostic : Diagnostics.class.getMethods()) {
      assertThat(attributeNames)
          .as(diagnostic.getName())
          .anyMatch(name ->
              name.regionMatches(true, 0, diagnostic.getName(), 0, diagnostic.getName().length()));
    }
    assertThat(attributeNames).allMatch(name -> manual.contains("`" + name + "`"));
  }

  /** Returns a factory whose pool destroys each connection when the next is asked for. */
  private RedisConnectionFactory createAndUseFactory(String url) throws ResourceException {
    RedisManagedConnectionFactory managed = new RedisManagedConnectionFactory();
    managed.setUrl(url);
    managed.setResourceAdapter(adapter);
    AtomicReference<ManagedConnection> latest = new AtomicReference<>();
    ConnectionManager pool =
        (factory, request) -> {
          ManagedConnection previous =
              latest.getAndSet(factory.createManagedConnection(null, request));
          if (previous != null) {
            previous.destroy();
          }
          return latest.get().getConnection(null, request);
        };
    var factory = (RedisConnectionFactory) managed.createConnectionFactory(pool);
    factory.redis().get("key");
    return factory;
  }

  private static Set<ObjectName> queryMBeanNames() throws JMException {
    return getPlatformMBeanServer()
        .queryNames(new ObjectName("io.keyway.redis:type=ConnectionFactory,*"), null);
  }
}
