package io.keyway.redis.messaging;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An entry of a stream, as a {@link StreamListener} receives it. */
public final class StreamMessage {
  private final String stream;
  private final String id;
  private final long deliveryCount;
  private final Map<String, byte[]> fields;

  /** Creates a message, which retains {@code fields} without copying it. */
  public StreamMessage(String stream, String id, long deliveryCount, Map<String, byte[]> fields) {
    this.stream = requireNonNull(stream, "stream");
    this.id = requireNonNull(id, "id");
    this.deliveryCount = deliveryCount;
    this.fields = requireNonNull(fields, "fields");
  }

  /** Creates a message of text fields, as a bean's unit test would. */
  public static StreamMessage of(
      String stream, String id, long deliveryCount, Map<String, String> fields) {
    return new StreamMessage(stream, id, deliveryCount, convert(fields, Codec.STRING::encode));
  }

  /** Returns the stream's key. */
  public String stream() {
    return stream;
  }

  /**
   * Returns the entry's id, such as {@code 1700000000000-0}. It is the same at each delivery, and
   * after a replay from the dead letters, so it can be used to detect duplicates.
   */
  public String id() {
    return id;
  }

  /** Returns how many times the group has delivered this entry, starting at 1. */
  public long deliveryCount() {
    return deliveryCount;
  }

  /** Returns the fields in their order, with values as UTF-8 text. */
  public Map<String, String> fields() {
    return convert(fields, value -> decodeValue(value, Codec.STRING));
  }

  /** Returns a field's value as UTF-8 text, or null if there is no such field. */
  public @Nullable String field(String name) {
    return field(name, Codec.STRING);
  }

  /** Returns a field's value, decoded by {@code codec}, or null if there is no such field. */
  public <V> @Nullable V field(String name, Codec<V> codec) {
    byte[] value = fields.get(name);
    return value == null ? null : decodeValue(value, codec);
  }

  private <V> V decodeValue(byte[] value, Codec<V> codec) {
    try {
      return codec.decode(value);
    } catch (RuntimeException e) {
      // Another exception's message may quote the value.
      String detail = e instanceof RedisException ? e.getMessage() : e.getClass().getName();
      throw new RedisException(
          Reason.CODEC, false, "cannot decode the stream entry " + id + ": " + detail, e);
    }
  }

  private static <A, B> Map<String, B> convert(Map<String, A> fields, Function<A, B> conversion) {
    Map<String, B> converted = new LinkedHashMap<>();
    fields.forEach((name, value) -> converted.put(name, conversion.apply(value)));
    return converted;
  }

  /** Omits the fields. */
  @Override
  public String toString() {
    return "StreamMessage[stream=" + stream + ", id=" + id + ", delivery " + deliveryCount + "]";
  }
}
