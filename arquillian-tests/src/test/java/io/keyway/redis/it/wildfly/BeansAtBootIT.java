package io.keyway.redis.it.wildfly;

import static io.keyway.redis.it.transactions.DeliveryRecorderBean.GROUP;
import static io.keyway.redis.it.transactions.DeliveryRecorderBean.STREAM;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.WildFly;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.ServerEnvironment;
import io.keyway.redis.it.messaging.InvalidDurationBean;
import io.keyway.redis.it.messaging.UnknownPropertyBean;
import io.keyway.redis.it.messaging.WrongCasePropertyBean;
import io.keyway.redis.it.transactions.DeliveryRecorderBean;
import io.keyway.redis.it.transactions.TransactionLevelFactories;
import java.nio.file.Path;
import java.util.List;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Message-driven beans, good and bad, on a WildFly of their own that boots with them. */
@Tag("crashes")
class BeansAtBootIT {
  private static RedisServer redis;
  private static WildFly server;
  private static Management management;

  @BeforeAll
  static void boot(@TempDir Path directory) {
    Path good = directory.resolve("good.war");
    Path bad = directory.resolve("bad.war");
    Archives.war("good", DeliveryRecorderBean.class, TransactionLevelFactories.class)
        .as(ZipExporter.class)
        .exportTo(good.toFile());
    Archives.war(
            "bad",
            UnknownPropertyBean.class,
            InvalidDurationBean.class,
            WrongCasePropertyBean.class)
        .as(ZipExporter.class)
        .exportTo(bad.toFile());
    redis = RedisServer.start();
    server =
        WildFly.at(Path.of(System.getProperty("keyway.server.home")))
            .deploy(ServerEnvironment.projectFile("connector-rar/target/redis.rar"), good, bad)
            .property("redis.url", redis.url())
            .javaOptions("-XX:TieredStopAtLevel=1")
            .start();
    management = new Management(server.managementPort());
  }

  @AfterAll
  static void stop() {
    if (server != null) {
      server.close();
    }
    redis.close();
  }

  @Test
  void aBadPropertyIsNamedAndStopsOnlyItsBean() {
    assertThat(server.log())
        .containsPattern(
            "ERROR .*UnknownPropertyBean: the activation property concurency is unknown")
        .containsPattern("WARN .*Concurrency will be ignored")
        .containsPattern(
            "ERROR .*WrongCasePropertyBean: the activation property Concurrency is unknown")
        .containsPattern("ERROR .*InvalidDurationBean: the activation property retryDelay must be");
    assertThat(redis.call("EXISTS", "s")).as("their stream").isEqualTo(0L);
    assertThat(sendAndReadCommittedDeliveries("none", "nothing")).isEqualTo("1");
  }

  @Test
  void aBadPropertyFailsADeploymentAfterTheBoot() throws Exception {
    var war = Archives.war("misspelt", UnknownPropertyBean.class);
    byte[] archive = war.as(ZipExporter.class).exportAsInputStream().readAllBytes();

    assertThatIllegalStateException()
        .isThrownBy(() -> management.deploy(war.getName(), archive))
        .withMessageContaining("UnknownPropertyBean");
  }

  @ParameterizedTest
  @CsvSource({
    "none,  refused-block,  2",
    "local, nothing,        1",
    "local, rollback,       2",
    "local, refused-block,  2",
    "local, failed-command, 1 2",
    "xa,    nothing,        1",
    "xa,    rollback,       2",
    "xa,    refused-block,  2",
    "xa,    failed-command, 1 2"
  })
  void anEntryIsRedeliveredIfItsWritesFailTheCommit(String level, String first, String committed) {
    assertThat(sendAndReadCommittedDeliveries(level, first)).isEqualTo(committed);
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "local", "xa"})
  void aDeliveryThatTimesOutWritesNothingAndIsRedelivered(String level) {
    management.run("/subsystem=transactions:write-attribute(name=default-timeout,value=1)");
    try {
      // On a busy machine the second delivery can time out too.
      assertThat(sendAndReadCommittedDeliveries(level, "timeout")).matches("[2-9]");
    } finally {
      management.run("/subsystem=transactions:undefine-attribute(name=default-timeout)");
    }
  }

  /** WildFly activates the bean at start-delivery, and again at the resume. */
  @Test
  void aBeanThatIsStartedWhileTheServerIsSuspendedCanStillBeStopped() {
    String bean = "/deployment=good.war/subsystem=ejb3/message-driven-bean=DeliveryRecorderBean";
    management.run(bean + ":stop-delivery");
    management.run(":suspend(suspend-timeout=60)");
    management.run(bean + ":start-delivery");
    management.run(":resume");

    management.run(bean + ":stop-delivery");
    try {
      await()
          .until(() -> redis.clients().stream().noneMatch(c -> "xreadgroup".equals(c.get("cmd"))));
    } finally {
      management.run(bean + ":start-delivery");
    }
  }

  /**
   * Sends an entry, waits until it is acknowledged, and returns the delivery counts that were
   * committed.
   */
  private static String sendAndReadCommittedDeliveries(String level, String first) {
    String id = (String) redis.call("XADD", STREAM, "*", "level", level, "first", first);
    await()
        .atMost(2, MINUTES)
        .until(() ->
            redis.call("XINFO", "GROUPS", STREAM).toString().contains(id)
                && ((List<?>) redis.call("XPENDING", STREAM, GROUP)).get(0).equals(0L));
    List<?> counts = (List<?>) redis.call("LRANGE", id, "0", "-1");
    return String.join(" ", counts.stream().map(Object::toString).toList());
  }
}
