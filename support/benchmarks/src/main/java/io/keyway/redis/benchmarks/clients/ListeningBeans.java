package io.keyway.redis.benchmarks.clients;

import io.keyway.redis.Redis;
import io.keyway.redis.Script;
import io.keyway.redis.messaging.StreamMessage;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * Keyway's message-driven beans. They name no transaction attribute, so the container begins and
 * commits a transaction around each delivery. Several WildFlys share one Redis, so the beans are
 * paused except during their own trial.
 */
public final class ListeningBeans {
  private static volatile Consumer<@Nullable String> listener = value -> {};

  private ListeningBeans() {}

  /** Pauses the beans. */
  public static void pause() {
    invokeMBean("*", "pause");
  }

  static ConsumedStream listen(
      Redis redis, String bean, String stream, Consumer<@Nullable String> to) {
    listener = to;
    invokeMBean(bean, "resume");
    return new ConsumedStream() {
      @Override
      public void add(String value) {
        redis.xadd(stream, Map.of(FIELD, value));
      }

      @Override
      public long evaluate(String script, String... arguments) {
        return redis.eval(Script.of(script), List.of(stream), List.of(arguments)).asLong();
      }
    };
  }

  static void forwardMessage(StreamMessage message) {
    listener.accept(message.field(ConsumedStream.FIELD));
  }

  static void forwardOrder(Order order) {
    listener.accept(order.getVerifiedNote());
  }

  private static void invokeMBean(String bean, String operation) {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    try {
      var pattern = new ObjectName("io.keyway.redis:type=StreamConsumer,name=" + bean);
      for (ObjectName name : server.queryNames(pattern, null)) {
        server.invoke(name, operation, null, null);
      }
    } catch (JMException e) {
      throw new IllegalStateException(e);
    }
  }
}
