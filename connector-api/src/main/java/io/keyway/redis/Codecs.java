package io.keyway.redis;

import io.keyway.redis.RedisException.Reason;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The pair of codecs that typed commands use.
 *
 * @param <K> the type of keys and of hash and stream fields
 * @param <V> the type of values and of list, set and sorted-set members
 * @param keys the codec of keys and fields
 * @param values the codec of values and members
 */
public record Codecs<K, V>(Codec<K> keys, Codec<V> values) {
  /** Keys and values as UTF-8 text. */
  public static final Codecs<String, String> STRINGS = new Codecs<>(Codec.STRING, Codec.STRING);

  /** Pairs two codecs. */
  public Codecs {
    Objects.requireNonNull(keys, "keys");
    Objects.requireNonNull(values, "values");
  }

  /** Returns a command builder that encodes keys and values with these codecs. */
  public Command.Builder<K, V> command(String name) {
    return new Command.Builder<>(this, name);
  }

  /** Decodes a key or field. */
  public K key(Reply reply) {
    return decode(keys, reply);
  }

  /** Decodes a key or field that may be absent. */
  public @Nullable K keyOrNull(Reply reply) {
    return reply.isNull() ? null : key(reply);
  }

  /** Decodes a value or member. */
  public V value(Reply reply) {
    return decode(values, reply);
  }

  /** Decodes a value or member that may be absent. */
  public @Nullable V valueOrNull(Reply reply) {
    return reply.isNull() ? null : value(reply);
  }

  @SuppressWarnings("unchecked")
  private static <T> T decode(Codec<T> codec, Reply reply) {

    // Stored data is a bulk string, so this is the reply to a command after a raw MULTI.
    if (reply.type() == Reply.Type.SIMPLE_STRING && "QUEUED".equals(reply.asString())) {
      throw new RedisException(
          Reason.UNEXPECTED_REPLY,
          true,
          "the command was queued by MULTI and has no result yet. Use multi() for typed results.");
    }
    Object content = Codec.STRING.equals(codec) ? reply.asString() : reply.asBytes();
    if (content == null) {
      throw new RedisException(
          Reason.UNEXPECTED_REPLY, true, "expected a value, but the reply is null");
    }
    if (!(content instanceof byte[] bytes)) {
      return (T) content;
    }
    try {
      return codec.decode(bytes);
    } catch (RuntimeException e) {
      throw new RedisException(
          Reason.CODEC,
          true,
          "the codec could not decode a reply of " + bytes.length + " bytes",
          e);
    }
  }
}
