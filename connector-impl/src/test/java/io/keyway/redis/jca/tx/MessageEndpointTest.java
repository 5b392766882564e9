package io.keyway.redis.jca.tx;

import static io.keyway.redis.Polling.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.jca.inbound.StreamActivationSpec;
import io.keyway.redis.messaging.StreamKeys;
import io.keyway.redis.messaging.StreamListener;
import io.keyway.redis.messaging.StreamMessage;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.endpoint.MessageEndpoint;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Hashtable;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import javax.naming.Context;
import javax.naming.spi.InitialContextFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A stream's bean, activated through the adapter, in transactions that the test controls. */
public class MessageEndpointTest {
  @AutoClose private static final RedisServer REDIS = RedisServer.start();
  private static final String DEAD_LETTERS = StreamKeys.of("s").deadLetters("g");
  private static volatile FakeServer server;

  private final StreamActivationSpec spec = new StreamActivationSpec();
  private final List<String> deliveries = new CopyOnWriteArrayList<>();
  private final AtomicInteger remainingBeginFailures = new AtomicInteger();

  /** Binds every JNDI name to the server's factory. */
  public static final class Naming implements InitialContextFactory {
    @Override
    public Context getInitialContext(Hashtable<?, ?> environment) {
      return createProxy(Context.class, (_, _, _) -> server.factory);
    }
  }

  private final class Endpoint implements MessageEndpoint, StreamListener {
    private final Runnable listenerBody;
    private FakeServer.FakeTransaction transaction;

    Endpoint(Runnable listenerBody) {
      this.listenerBody = listenerBody;
    }

    @Override
    public void beforeDelivery(Method method) throws ResourceException {
      if (remainingBeginFailures.getAndDecrement() > 0) {
        throw new ResourceException("no transaction can begin");
      }
      transaction = server.begin();
    }

    @Override
    public void onMessage(StreamMessage message) {
      deliveries.add(message.field("n") + " #" + message.deliveryCount());
      listenerBody.run();
    }

    @Override
    public void afterDelivery() throws ResourceException {
      try {
        transaction.commit();
      } catch (Exception e) {
        throw new ResourceException(e);
      }
    }

    @Override
    public void release() {}
  }

  private static <T> T createProxy(Class<T> type, InvocationHandler handler) {
    ClassLoader loader = MessageEndpointTest.class.getClassLoader();
    return type.cast(Proxy.newProxyInstance(loader, new Class<?>[] {type}, handler));
  }

  @BeforeEach
  void setUp() {
    REDIS.call("FLUSHALL");
    System.setProperty(Context.INITIAL_CONTEXT_FACTORY, Naming.class.getName());
    spec.setStream("s");
    spec.setGroup("g");
    spec.setRetryDelay("1ms");
    spec.setMaxDeliveries("2");
  }

  @AfterEach
  void tearDown() {
    server.close();
    System.clearProperty(Context.INITIAL_CONTEXT_FACTORY);
  }

  private void activate(String url, String level, Runnable listenerBody) throws ResourceException {
    server = new FakeServer(url, level);
    spec.validate();
    server.adapter.endpointActivation(
        createProxy(
            MessageEndpointFactory.class,
            (_, method, _) ->
                switch (method.getName()) {
                  case "equals" -> true;
                  case "hashCode" -> 0;
                  case "getEndpointClass" -> Endpoint.class;
                  default -> new Endpoint(listenerBody);
                }),
        spec);
  }

  private static long countPending() {
    return (Long) ((List<?>) REDIS.call("XPENDING", "s", "g")).getFirst();
  }

  @Test
  void aFailureOfBeforeDeliveryIsNotCountedAndKeepsTheOrder() throws Exception {
    remainingBeginFailures.set(3);
    REDIS.call("XADD", "s", "*", "n", "first");
    REDIS.call("XADD", "s", "*", "n", "second");

    activate(REDIS.url(), "none", () -> {});

    await().untilAsserted(() -> assertThat(deliveries).containsExactly("first #1", "second #1"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "local", "xa"})
  void aFailedOnCommitWriteFailsTheDelivery(String level) throws Exception {
    REDIS.call("XADD", "s", "*", "n", "first");

    activate(REDIS.url(), level, () -> server.redis.onCommit().incr("s"));

    await().until(() -> countPending() == 0 && !deliveries.isEmpty());
    assertThat(deliveries).containsExactly("first #1", "first #2");
    assertThat(REDIS.call("XRANGE", DEAD_LETTERS, "-", "+").toString()).contains("WRONGTYPE");
  }

  @Test
  void anEntryStaysPendingWhileItsOnCommitWritesAreQueued() throws Exception {
    REDIS.call("XADD", "s", "*", "n", "first");
    try {
      activate(
          REDIS.url(),
          "none",
          () -> {
            server.redis.onCommit().incr("count");
            REDIS.call("CONFIG", "SET", "maxmemory", "1");
          });
      await().until(() -> !deliveries.isEmpty());
      long blockCount = REDIS.countCommandCalls("multi");
      await().until(() -> REDIS.countCommandCalls("multi") >= blockCount + 3);

      assertThat(countPending()).isOne();
    } finally {
      REDIS.call("CONFIG", "SET", "maxmemory", "0");
    }

    await().until(() -> countPending() == 0);
    assertThat(REDIS.call("GET", "count")).isEqualTo("1");
    assertThat(deliveries).containsExactly("first #1");
  }

  @Test
  void expressionsInPropertiesAreExpanded() throws Exception {
    spec.setStream("${keyway.test.prefix:dev}:${keyway.test.absent:{eu}}:$${literal}");
    spec.setConcurrency("${keyway.test.absent:1}");
    System.setProperty("keyway.test.prefix", "prod");
    try {
      activate(REDIS.url(), "none", () -> {});
    } finally {
      System.clearProperty("keyway.test.prefix");
    }

    await()
        .untilAsserted(
            () -> assertThat(REDIS.call("KEYS", "*")).isEqualTo(List.of("prod:{eu}:${literal}")));
  }

  @Test
  void anExpressionWithTheEnvPrefixReadsTheEnvironmentVariable() throws Exception {
    spec.setStream("${env.PATH:dev}:${env.KEYWAY_TEST_ABSENT:orders}");

    activate(REDIS.url(), "none", () -> {});

    await()
        .untilAsserted(() ->
            assertThat(REDIS.call("KEYS", "*"))
                .isEqualTo(List.of(System.getenv("PATH") + ":orders")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "${keyway.test.absent}:orders",
        "${open:orders",
        "${a:${b}}",
        "${}",
        "${a,b:dev}",
        "${ENV=PREFIX:dev}"
      })
  void anExpressionWithoutAValueIsRefused(String stream) {
    spec.setStream(stream);

    assertThatThrownBy(() -> activate(REDIS.url(), "none", () -> {}))
        .hasMessageContaining("the activation property stream ");
  }
}
