package io.keyway.redis.it.messaging;

import static io.keyway.redis.it.harness.ServerEnvironment.redis;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.it.app.Factories;
import io.keyway.redis.it.app.JvmInspectorServlet;
import io.keyway.redis.it.app.LoaderReporter;
import io.keyway.redis.it.harness.Application;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.ServerEnvironment;
import io.keyway.redis.messaging.StreamKeys;
import java.util.List;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Message-driven beans in the server. One deployment serves several checks, since each is slow. */
@ArquillianTest
@Tag("portable")
@RunAsClient
class MessagingIT {
  private Application operator;

  @Test
  void beansConsumeFromDeploymentToUndeploymentAndLeaveNothing() throws Exception {
    String password = ">" + Factories.CONTAINER_PASSWORD;
    redis()
        .call(
            "ACL",
            "SETUSER",
            Factories.CONTAINER_USER,
            "on",
            password,
            "~*",
            "allchannels",
            "+@all");
    var beansWar =
        Archives.war(
            "beans",
            Shipping.class,
            ChannelRecorderBean.class,
            PatternListenerBean.class,
            LoaderReporter.class);
    try (Application console = deployOperator()) {
      operator = console;
      try (Application beans = Application.deploy(beansWar)) {
        assertThat(operator.get("watch-application?name=" + LoaderReporter.PROPERTY)).isNotEmpty();
        assertDeliveryOnContainerThread();
        assertOnlyACommitAcknowledges();
        assertPauseResumeAndReplay();
        assertRejectionAndOperationsById();
        assertMessagesAndGapsAreDelivered();
      }

      assertThat(operator.get("jmx/*/count")).isEqualTo("0");
      assertThat(operator.get("threads")).doesNotContain("keyway-consumer");
      assertThat(redis().call("XINFO", "CONSUMERS", Shipping.STREAM, "shipping").toString())
          .doesNotContain("Shipping");
      await().until(() -> redis().call("PUBSUB", "NUMSUB", "news").equals(List.of("news", 0L)));
      await()
          .until(
              () -> redis().clients().stream().noneMatch(c -> c.get("cmd").equals("xreadgroup")));
      if (ServerEnvironment.server().releasesClassLoaders()) {
        await()
            .atMost(40, SECONDS)
            .pollInterval(1, SECONDS)
            .until(() -> operator.get("retained").equals("0"));
      }
    }
  }

  /** WildFly cannot reload after this, so BeansAtBootIT covers it on a server of its own. */
  @Test
  @Tag("not-liberty")
  @Tag("not-wildfly")
  void aBadPropertyFailsTheDeploymentAndIsNamed() {
    assertThatIllegalStateException()
        .isThrownBy(() -> Application.deploy(Archives.war("misspelt", UnknownPropertyBean.class)));
    assertThatIllegalStateException()
        .isThrownBy(() -> Application.deploy(Archives.war("unitless", InvalidDurationBean.class)));

    assertBothPropertiesAreNamed();
  }

  /** Liberty starts the application without such a bean. */
  @Test
  @Tag("liberty")
  void aBadPropertyIsNamedInTheLog() {
    try (Application beans =
        Application.deploy(
            Archives.war("bad", UnknownPropertyBean.class, InvalidDurationBean.class))) {
      await().untilAsserted(MessagingIT::assertBothPropertiesAreNamed);
    }
  }

  /** On Liberty only an application's own threads see names under {@code java:global}. */
  @Test
  @Tag("not-liberty")
  void aBeanWaitsForItsFactoryAndOutlivesIt() {
    try (Application console = deployOperator();
        Application bean =
            Application.deploy(Archives.war("late-bound", LateFactoryListenerBean.class))) {
      operator = console;
      assertBeanOutlivesItsFactory();
    }
  }

  private static Application deployOperator() {
    return Application.deploy(
        ShrinkWrap.create(WebArchive.class, "operator.war")
            .addClasses(JvmInspectorServlet.class, JmxServlet.class));
  }

  private static void assertBothPropertiesAreNamed() {
    assertThat(ServerEnvironment.server().log())
        .contains("the activation property concurency is unknown")
        .contains("the activation property retryDelay must be a positive duration with a unit");
  }

  private void assertBeanOutlivesItsFactory() {
    awaitAttribute("LateFactoryListenerBean/Connected", false);
    awaitAttribute("LateFactoryListenerBean/Pending", -1);
    try (Application factory = Application.deploy(Archives.war("late", LateFactory.class))) {
      awaitAttribute("LateFactoryListenerBean/Connected", true);
    }

    redis().call("XADD", LateFactoryListenerBean.STREAM, "*", "any", "thing");

    awaitAttribute("LateFactoryListenerBean/Delivered", 1);
    awaitAttribute("LateFactoryListenerBean/Failed", 1);
  }

  private void assertDeliveryOnContainerThread() {
    send("report");
    awaitList(Shipping.SHIPPED, "own loader: true", "container thread: true", "report 1");
  }

  private void assertOnlyACommitAcknowledges() {
    for (String action : List.of("throw", "decline", "fail-commit")) {
      send(action);
      awaitList(Shipping.SHIPPED, action + " 2");
    }
    // Both deliveries schedule a message, but only the second commits.
    send("roll-back");
    awaitList(Shipping.SHIPPED, "roll-back 2", "follow-up-2 1");
    awaitAttribute("Shipping/Pending", 0);
    awaitAttribute("Shipping/Delivered", 6);
    awaitAttribute("Shipping/Failed", 4);
  }

  private void assertPauseResumeAndReplay() throws Exception {
    operator.get("jmx/Shipping/pause");
    send("poison");
    awaitAttribute("Shipping/Paused", true);
    awaitAttribute("Shipping/Failed", 4);

    operator.get("jmx/Shipping/resume");
    awaitAttribute("Shipping/DeadLettered", 1);
    awaitAttribute("Shipping/DeadLetters", 1);
    String deadLetters = StreamKeys.of(Shipping.STREAM).deadLetters("shipping");
    assertThat(redis().call("XRANGE", deadLetters, "-", "+").toString())
        .contains("IllegalStateException: cannot ship this");

    redis().call("SET", Shipping.ACCEPT_POISON_KEY, "yes");
    assertThat(operator.get("jmx/Shipping/replayDeadLetters")).isEqualTo("1");
    awaitList(Shipping.SHIPPED, "poison 1");
    awaitAttribute("Shipping/Lag", 0);
  }

  private void assertRejectionAndOperationsById() throws Exception {
    send("fail-write");
    awaitList(Shipping.SHIPPED, "fail-write 1", "fail-write 2");
    send("reject");
    awaitAttribute("Shipping/DeadLettered", 2);
    String letter = operator.get("jmx/Shipping/listDeadLetters");
    assertThat(letter).matches("\\S+ 1 \\S+RejectedMessageException: unknown parcel");

    assertThat(operator.get("jmx/Shipping/replayDeadLetter?id=" + letter.split(" ", -1)[0]))
        .isEqualTo("true");
    awaitAttribute("Shipping/DeadLettered", 3);
    String id = operator.get("jmx/Shipping/listDeadLetters").split(" ", -1)[0];
    assertThat(operator.get("jmx/Shipping/discardDeadLetter?id=" + id)).isEqualTo("true");
    awaitAttribute("Shipping/DeadLetters", 0);
    awaitAttribute("Shipping/State", "ACTIVE");
  }

  private void assertMessagesAndGapsAreDelivered() {
    assertThat(redis().call("PUBLISH", "news", "first")).isEqualTo(2L);
    awaitList(ChannelRecorderBean.RECEIVED_KEY, "news first");
    assertThat(redis().clients())
        .filteredOn(client -> client.get("sub").equals("1"))
        .anyMatch(client -> client.get("user").equals(Factories.CONTAINER_USER));

    redis().call("CLIENT", "KILL", "TYPE", "pubsub");
    awaitList(ChannelRecorderBean.RECEIVED_KEY, "RECONNECTED");
    awaitAttribute("PatternListenerBean/Connected", true);
    redis().call("PUBLISH", "news", "second");
    awaitList(ChannelRecorderBean.RECEIVED_KEY, "news second");
    awaitAttribute("PatternListenerBean/Delivered", 2);
  }

  private static void send(String action) {
    redis().call("XADD", Shipping.STREAM, "*", "do", action);
  }

  private static void awaitList(String key, String... expected) {
    await()
        .atMost(30, SECONDS)
        .untilAsserted(
            () -> assertThat(redis().call("LRANGE", key, "0", "-1")).isEqualTo(List.of(expected)));
    redis().call("DEL", key);
  }

  private void awaitAttribute(String path, Object expected) {
    await()
        .atMost(30, SECONDS)
        .untilAsserted(
            () -> assertThat(operator.get("jmx/" + path)).as(path).isEqualTo(expected.toString()));
  }
}
