package io.keyway.redis.it.typed;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Redis;
import io.keyway.redis.RedisException;
import io.keyway.redis.cdi.RedisStream;
import io.keyway.redis.it.app.Passivation;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.transactions.Ledger;
import io.keyway.redis.it.typed.Event.Registered;
import io.keyway.redis.it.typed.EventRecorderBean.Delivery;
import io.keyway.redis.messaging.MessageSender;
import io.keyway.redis.messaging.SendOptions;
import io.keyway.redis.messaging.StreamKeys;
import jakarta.inject.Inject;
import jakarta.transaction.UserTransaction;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.container.annotation.ArquillianTest;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Senders and typed beans on the server's default factories. Runs inside the server. */
@ArquillianTest
@Tag("portable")
public class TypedMessagesIT {
  /** JSON would restore an Integer in it as a BigDecimal. */
  public record Unreadable(Object value) {}

  @Inject Intake intake;
  @Inject Ledger ledger;
  @Inject Redis redis;
  @Inject UserTransaction transaction;

  @Inject
  @RedisStream("events")
  MessageSender<Event> events;

  @Inject
  @RedisStream("unconsumed")
  MessageSender<List<Unreadable>> unconsumed;

  private final String cargoId = UUID.randomUUID().toString();

  @Deployment
  public static WebArchive deployment() {
    return Archives.testWar(
            "typed",
            Attempt.class,
            Event.class,
            EventRecorderBean.class,
            Intake.class,
            Ledger.class,
            Passivation.class,
            Registration.class,
            Registry.class)
        .addAsWebInfResource("ledger-ds.xml");
  }

  @BeforeEach
  public void createTable() throws Exception {
    ledger.createTable();
  }

  @Test
  public void onlyCommittedSendsArriveInOrderAndAfterTheirRows() throws Exception {
    transaction.begin();
    intake.receive(new Attempt(cargoId, -1));
    transaction.rollback();

    transaction.begin();
    for (int number = 0; number < 3; number++) {
      intake.receive(new Attempt(cargoId, number)); // Redis is enlisted before the database.
      ledger.insertRow(cargoId, number);
    }
    transaction.commit();

    // The event that the failed delivery of number 0 sent was rolled back with it.
    for (int number = 0; number < 3; number++) {
      assertThat(takeDelivery().message().payload())
          .isEqualTo(new Registered(cargoId, number, true));
    }
  }

  @Test
  @SuppressWarnings("unchecked")
  public void aDeserializedSenderReachesAMethodWithItsOwnAnnotations() throws Exception {
    MessageSender<Event> sender = Passivation.passivateAndActivate(events, MessageSender.class);
    Event event = new Registered(cargoId, 7, false);

    sender.send(event, SendOptions.delay(Duration.ofMillis(1)).withOrderingKey("k"));

    Delivery delivery = takeDelivery();
    assertThat(delivery.message().payload()).isEqualTo(event);
    assertThat(delivery.message().orderingKey()).isEqualTo("k");
    assertThat(delivery.message().deliveryCount()).isEqualTo(1);
    assertThat(delivery.transacted()).as("transacted").isFalse();
  }

  /** GlassFish, which Payara derives from, does not apply it to the bridge method. */
  @Test
  @Tag("not-glassfish")
  @Tag("not-payara")
  public void anInterceptorOfTheTypedMethodRunsOnce() throws Exception {
    events.send(new Registered(cargoId, 7, false));

    assertThat(takeDelivery().interceptionCount()).isEqualTo(1);
  }

  @Test
  public void outsideATransactionASendIsStoredOrRefusedAtOnce() {
    String key = StreamKeys.ofTyped("keyway", "unconsumed").stream();

    unconsumed.send(List.of(new Unreadable("text")));
    assertThatExceptionOfType(RedisException.class)
        .isThrownBy(() -> unconsumed.send(List.of(new Unreadable(1))))
        .matches(e -> e.reason() == RedisException.Reason.CODEC);

    assertThat(redis.xrange(key, "-", "+")).hasSize(1);
    redis.del(key);
  }

  @Test
  public void anUndecodableMessageIsADeadLetterWithItsReason() {
    StreamKeys keys = StreamKeys.ofTyped("keyway", "attempts");

    redis.xadd(keys.stream(), Map.of("payload", "{\"cargoId\":\"a\",\"number\":5000000000}"));

    await()
        .atMost(30, SECONDS)
        .pollInSameThread()
        .until(() -> redis.xlen(keys.deadLetters("default")) == 1);
    Map<String, String> letter =
        redis.xrange(keys.deadLetters("default"), "-", "+").getFirst().fields();
    assertThat(letter).containsEntry("keyway.deliveries", "1");
    assertThat(letter.get("keyway.reason")).contains("cannot decode the entry", "as JSON for");
  }

  private static Delivery takeDelivery() throws InterruptedException {
    Delivery delivery = EventRecorderBean.DELIVERIES.poll(30, SECONDS);
    assertThat(delivery).isNotNull();
    return delivery;
  }
}
