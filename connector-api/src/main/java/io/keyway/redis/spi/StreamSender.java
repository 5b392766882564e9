package io.keyway.redis.spi;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Codec;
import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.messaging.DelayedMessages;
import io.keyway.redis.messaging.MessageSender;
import io.keyway.redis.messaging.SendOptions;
import io.keyway.redis.messaging.StreamKeys;
import java.time.Duration;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes typed messages as stream entries. The field names are a stored data format.
 *
 * @param <T> the payload's type
 */
public final class StreamSender<T> implements MessageSender<T> {
  /** The field with the encoded payload. */
  public static final String PAYLOAD_FIELD = "payload";

  /** The optional field with the ordering key. */
  public static final String ORDERING_KEY_FIELD = "key";

  /** The optional field with the time to live, in milliseconds from the time in the entry's id. */
  public static final String TIME_TO_LIVE_FIELD = "ttl";

  private static final Codec<byte[]> UNCOPIED_BYTES = Codec.of(bytes -> bytes, bytes -> bytes);
  private static final Codecs<String, byte[]> BINARY = new Codecs<>(Codec.STRING, UNCOPIED_BYTES);

  /** Delayed messages that are due in the same millisecond enter the stream in name order. */
  private static final AtomicLong DELAY_SEQUENCE = new AtomicLong();

  private final RedisConnectionFactory factory;
  private final String stream;
  private final Codec<T> codec;
  private final Supplier<Map<String, String>> headers;

  /** Resolved at the first send, since a factory may be deployed without a URL. */
  private volatile @Nullable String streamKey;

  /**
   * Creates a sender.
   *
   * @param headers supplies further fields on the sending thread, such as the trace context
   */
  public StreamSender(
      RedisConnectionFactory factory,
      String stream,
      Codec<T> codec,
      Supplier<Map<String, String>> headers) {
    var _ = StreamKeys.ofTyped("", stream); // Validates the name.
    this.factory = requireNonNull(factory, "factory");
    this.stream = stream;
    this.codec = requireNonNull(codec, "codec");
    this.headers = requireNonNull(headers, "headers");
  }

  @Override
  public void send(T payload, SendOptions options) {
    Map<String, byte[]> fields = buildFields(payload, requireNonNull(options, "options"));
    Command<?> command =
        options.delay().isZero()
            ? buildAdd(fields)
            : DelayedMessages.to(getStreamKey(), UNCOPIED_BYTES)
                .schedule(generateDelayedName(), options.delay(), fields);
    var _ = factory.redis().onCommitOrNow().execute(command);
  }

  private Map<String, byte[]> buildFields(T payload, SendOptions options) {
    Map<String, byte[]> fields = new LinkedHashMap<>();
    fields.put(PAYLOAD_FIELD, encodePayload(requireNonNull(payload, "payload")));
    String key = options.orderingKey();
    if (key != null) {
      fields.put(ORDERING_KEY_FIELD, Codec.STRING.encode(key));
    }
    Duration timeToLive = options.timeToLive();
    if (timeToLive != null) {
      long millis = timeToLive.plusNanos(999_999).toMillis();
      fields.put(TIME_TO_LIVE_FIELD, Codec.STRING.encode(Long.toString(millis)));
    }
    headers.get().forEach((name, value) -> fields.putIfAbsent(name, Codec.STRING.encode(value)));
    return fields;
  }

  private byte[] encodePayload(T payload) {
    try {
      return codec.encode(payload);
    } catch (RuntimeException e) {
      throw new RedisException(
          Reason.CODEC, false, "cannot encode the payload for the stream " + stream, e);
    }
  }

  private Command<?> buildAdd(Map<String, byte[]> fields) {
    var command = BINARY.command("XADD").key(getStreamKey()).arg("*");
    fields.forEach((name, value) -> command.arg(name).value(value));
    return command.returning(Reply::orThrow);
  }

  private String getStreamKey() {
    String key = streamKey;
    if (key == null) {
      key = StreamKeys.ofTyped(ExtensionContext.of(factory).namespace(), stream).stream();
      streamKey = key;
    }
    return key;
  }

  private static String generateDelayedName() {
    return HexFormat.of().toHexDigits(DELAY_SEQUENCE.incrementAndGet()) + '-' + UUID.randomUUID();
  }

  @Override
  public String toString() {
    return "MessageSender(" + stream + ")";
  }
}
