package io.keyway.redis.jca.inbound;

import static javax.management.openmbean.SimpleType.LONG;
import static javax.management.openmbean.SimpleType.STRING;

import io.keyway.redis.RedisException;
import io.keyway.redis.consumer.DeadLetterStream.Letter;
import io.keyway.redis.consumer.StreamConsumer;
import io.keyway.redis.consumer.StreamOptions;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenType;
import org.jspecify.annotations.Nullable;

/** The MBean of a stream's bean. */
final class StreamConsumerControl extends ConsumerControl implements StreamConsumerMBean {
  private static final long UNKNOWN = -1;

  private final StreamConsumer consumer;
  private final StreamOptions options;

  StreamConsumerControl(StreamConsumer consumer, StreamOptions options) {
    super(consumer);
    this.consumer = consumer;
    this.options = options;
  }

  @Override
  public String getStream() {
    return options.stream();
  }

  @Override
  public String getGroup() {
    return options.group();
  }

  @Override
  public long getDeadLettered() {
    return consumer.counters().deadLettered().sum();
  }

  @Override
  public long getPending() {
    return queryOrUnknown(consumer::countPending);
  }

  @Override
  public long getLag() {
    return queryOrUnknown(consumer::countLag);
  }

  @Override
  public long getDeadLetters() {
    return queryOrUnknown(consumer::countDeadLetters);
  }

  @Override
  public long replayDeadLetters(long maxEntries) {
    return runOperation(() -> consumer.replayDeadLetters(maxEntries));
  }

  @Override
  public CompositeData[] listDeadLetters(@Nullable String afterId, int maxCount) {
    return runOperation(() -> consumer.getDeadLetterStream().list(afterId, maxCount)).stream()
        .map(StreamConsumerControl::toCompositeData)
        .toArray(CompositeData[]::new);
  }

  @Override
  public boolean replayDeadLetter(String id) {
    return runOperation(() -> consumer.getDeadLetterStream().replay(id));
  }

  @Override
  public boolean discardDeadLetter(String id) {
    return runOperation(() -> consumer.getDeadLetterStream().discard(id));
  }

  private static CompositeData toCompositeData(Letter letter) {
    String[] names = {"id", "entryId", "deliveries", "reason", "sizeBytes"};
    OpenType<?>[] types = {STRING, STRING, LONG, STRING, LONG};
    Object[] values = {
      letter.id(), letter.entryId(), letter.deliveries(), letter.reason(), letter.sizeBytes()
    };
    try {
      var type = new CompositeType("DeadLetter", "A dead letter", names, names, types);
      return new CompositeDataSupport(type, names, values);
    } catch (OpenDataException e) {
      throw new AssertionError(e);
    }
  }

  private static <T> T runOperation(Supplier<T> operation) {
    try {
      return operation.get();
    } catch (RedisException e) {
      throw new IllegalStateException(e.getMessage()); // JMX clients lack RedisException.
    }
  }

  /** Returns {@link #UNKNOWN} during an outage, so that monitoring neither blocks nor fails. */
  private long queryOrUnknown(LongSupplier query) {
    try {
      return consumer.isConnected() ? query.getAsLong() : UNKNOWN;
    } catch (RedisException | IllegalStateException e) {
      return UNKNOWN;
    }
  }
}
