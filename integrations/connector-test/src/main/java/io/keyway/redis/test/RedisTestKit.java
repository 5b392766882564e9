package io.keyway.redis.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyway.redis.Codec;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.cdi.MessageCodec;
import io.keyway.redis.cdi.RedisStream;
import io.keyway.redis.messaging.DelayedMessages;
import io.keyway.redis.messaging.MessageSender;
import io.keyway.redis.messaging.StreamKeys;
import io.keyway.redis.messaging.StreamMessage;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.spi.StreamSender;
import io.keyway.redis.toolkit.Toolkit;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One test's factories, transactions and sent messages. The real resource adapter runs behind it,
 * and stops after the test. Get it as a parameter from {@link KeywayExtension}.
 */
public final class RedisTestKit {
  static final Set<Class<?>> INJECTABLE_TYPES =
      Set.of(
          Redis.class,
          RedisConnectionFactory.class,
          Toolkit.class,
          MessageSender.class,
          TransactionSynchronizationRegistry.class);

  private static final Set<String> INJECTION_ANNOTATIONS =
      Set.of("jakarta.inject.Inject", "jakarta.annotation.Resource", "jakarta.ejb.EJB");

  /**
   * The code of a transaction.
   *
   * @param <X> the exception that it throws
   */
  @FunctionalInterface
  public interface Block<X extends Exception> {
    /** Runs the code. */
    void run() throws X;
  }

  private final EmbeddedContainer container = new EmbeddedContainer();
  private final RedisConnectionFactory factory;

  /** As in a server, the default factory of senders has {@code transactionLevel=xa}. */
  private final RedisConnectionFactory messagingFactory;

  RedisTestKit(String serverUrl, Map<String, String> settings) {
    StringBuilder url = new StringBuilder(serverUrl);
    settings.forEach((name, value) ->
        url.append(url.indexOf("?") < 0 ? '?' : '&')
            .append(name)
            .append('=')
            .append(URLEncoder.encode(value, UTF_8).replace("+", "%20")));
    try {
      this.factory = container.createFactory(url.toString(), null);
      this.messagingFactory = container.createFactory(url.toString(), "xa");
    } catch (RuntimeException e) {
      container.stop();
      throw e;
    }
  }

  /** Returns the default factory, with its {@code redis()} and {@code toolkit()}. */
  public RedisConnectionFactory getFactory() {
    return factory;
  }

  /** Returns a sender like the one that {@code @RedisStream(stream)} injects. */
  public <T> MessageSender<T> createSender(String stream, Class<T> payloadType) {
    return MessageSender.of(messagingFactory, stream, MessageCodec.of(payloadType));
  }

  /**
   * Sets the bean's injected fields of the types {@link Redis}, {@link RedisConnectionFactory},
   * {@link Toolkit}, {@link MessageSender} and {@link TransactionSynchronizationRegistry}, and
   * returns the bean. Every factory name gives the test's database. It applies no interceptor, and
   * calls no lifecycle method.
   *
   * @param collaborators values for its other injected fields, matched by type. They take
   *     precedence
   */
  public <T> T inject(T bean, Object... collaborators) {
    for (Class<?> type = bean.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (Stream.of(field.getAnnotations())
            .anyMatch(each -> INJECTION_ANNOTATIONS.contains(each.annotationType().getName()))) {
          findValue(field, collaborators).ifPresent(value -> setField(field, bean, value));
        }
      }
    }
    return bean;
  }

  private Optional<Object> findValue(Field field, Object[] collaborators) {
    return Stream.of(collaborators)
        .filter(field.getType()::isInstance)
        .findFirst()
        .or(() ->
            INJECTABLE_TYPES.contains(field.getType())
                ? Optional.of(resolve(field.getType(), field.getGenericType(), field))
                : Optional.empty());
  }

  private static void setField(Field field, Object bean, Object value) {
    try {
      field.setAccessible(true);
      field.set(bean, value);
    } catch (IllegalAccessException e) {
      throw new IllegalArgumentException("cannot set " + field, e);
    }
  }

  Object resolve(Class<?> type, Type genericType, AnnotatedElement target) {
    if (type == MessageSender.class) {
      RedisStream stream = target.getAnnotation(RedisStream.class);
      if (stream == null || !(genericType instanceof ParameterizedType senderType)) {
        throw new IllegalArgumentException(target + " needs @RedisStream and a payload type");
      }
      return MessageSender.of(
          stream.connectionFactory().equals(RedisStream.DEFAULT_FACTORY)
              ? messagingFactory
              : factory,
          stream.value(),
          MessageCodec.of(senderType.getActualTypeArguments()[0]));
    } else if (type == TransactionSynchronizationRegistry.class) {
      return container.transactions;
    } else if (type == Toolkit.class) {
      return factory.toolkit();
    }
    return type == Redis.class ? factory.redis() : factory;
  }

  /**
   * Runs {@code block} in a new Jakarta transaction, and commits that. If the block throws, it
   * rolls back and throws the same exception. Only Keyway's resources take part.
   *
   * @throws io.keyway.redis.RedisException if the transaction rolls back instead, as after the loss
   *     of a lock
   */
  public <X extends Exception> void runAndCommit(Block<X> block) throws X {
    runInTransaction(block, true);
  }

  /** As {@link #runAndCommit}, and returns the block's result. */
  public <T extends @Nullable Object, X extends Exception> T callAndCommit(
      ScopedValue.CallableOp<T, X> block) throws X {
    return container.transactions.callInTransaction(block, true);
  }

  /** Runs {@code block} in a new Jakarta transaction, and rolls that back. */
  public <X extends Exception> void runAndRollBack(Block<X> block) throws X {
    runInTransaction(block, false);
  }

  private <X extends Exception> void runInTransaction(Block<X> block, boolean commits) throws X {
    container.transactions.callInTransaction(
        () -> {
          block.run();
          return block;
        },
        commits);
  }

  /** Returns the payloads that senders have added to the stream of this name, in order. */
  public <T> List<T> listSentMessages(String stream, Class<T> payloadType) {
    Codec<T> codec = MessageCodec.of(payloadType);
    return listEntries(getStreamKey(stream)).stream()
        .map(entry -> Objects.requireNonNull(entry.field(StreamSender.PAYLOAD_FIELD, codec)))
        .toList();
  }

  /** Returns the key of the stream that senders know by this name. */
  public String getStreamKey(String stream) {
    return StreamKeys.ofTyped(ExtensionContext.of(factory).namespace(), stream).stream();
  }

  /** Returns a stream's entries, as a {@code StreamListener} would receive them. */
  public List<StreamMessage> listEntries(String streamKey) {
    return factory.redis().with(Codec.BYTES).xrange(streamKey, "-", "+").stream()
        .map(entry -> new StreamMessage(streamKey, entry.id(), 1, entry.fields()))
        .toList();
  }

  /** Moves all of a stream's delayed messages into it now, in the order of their due times. */
  public void moveDelayedMessages(String streamKey) {
    String dueTimesKey = StreamKeys.of(streamKey).delayed();
    try (RedisConnection connection =
        ExtensionContext.of(factory).resolveCaller().openConnection()) {
      // Scaling moves the due times into the past, and keeps their order.
      connection
          .execute("ZUNIONSTORE", dueTimesKey, "1", dueTimesKey, "WEIGHTS", "0.000001")
          .orThrow();
      boolean moreAreDue;
      do {
        moreAreDue = connection.execute(DelayedMessages.to(streamKey).moveDue());
      } while (moreAreDue);
    }
  }

  /** Subscribes to a channel, and returns the record of what is published from now on. */
  public ChannelRecorder recordChannel(String channel) {
    return new ChannelRecorder(factory, channel);
  }

  void stopAdapter() {
    container.stop();
  }
}
