package io.keyway.redis.cdi;

import io.keyway.redis.Codec;
import io.keyway.redis.serialization.SerializationCodec;
import jakarta.json.bind.JsonbException;
import java.io.ObjectStreamConstants;
import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The codec of injected senders and caches, and of typed beans. It writes a payload as JSON, or
 * with Java serialization if JSON would not restore it and it is {@link Serializable}. Both formats
 * are checked as by {@link JsonCodec} and {@link SerializationCodec}. A final class that is not
 * {@code Serializable}, such as a plain record, is never deserialized.
 *
 * <p>Unlike a {@link JsonCodec} it writes null properties, so that two versions of a class that
 * differ in one nullable field read each other's payloads.
 *
 * @param <T> the payload's type
 */
public final class MessageCodec<T> implements Codec<T> {
  private final Codec<T> json;
  private final Codec<T> serialization;

  private final Type type;
  private final boolean mayBeSerializable;
  private volatile @Nullable Codec<T> cacheCodec;

  private MessageCodec(
      Type type, boolean mayBeSerializable, Codec<T> json, Codec<T> serialization) {
    this.type = type;
    this.mayBeSerializable = mayBeSerializable;
    this.json = json;
    this.serialization = serialization;
  }

  /** Returns the calling application's codec for a class or record. */
  public static <T> MessageCodec<T> of(Class<T> type) {
    return of((Type) type);
  }

  /**
   * As {@link #of(Class)}, for a type such as {@code List<Order>}. It must be {@code T}.
   *
   * @throws IllegalArgumentException if {@code type} is {@code Object}, or is not a class or a
   *     parameterized type
   */
  @SuppressWarnings("unchecked") // The raw class of T.
  public static <T> MessageCodec<T> of(Type type) {
    Type raw = type instanceof ParameterizedType generic ? generic.getRawType() : type;
    if (!(raw instanceof Class<?> rawClass) || rawClass == Object.class) {
      throw new IllegalArgumentException(
          "the type must be a specific class, not " + type.getTypeName());
    }
    boolean mayBeSerializable =
        rawClass.isPrimitive()
            || !Modifier.isFinal(rawClass.getModifiers())
            || Serializable.class.isAssignableFrom(rawClass);
    return new MessageCodec<>(
        type,
        mayBeSerializable,
        JsonCodec.forMessages(type),
        SerializationCodec.of((Class<T>) rawClass));
  }

  @Override
  public byte[] encode(T value) {
    try {
      return json.encode(value);
    } catch (JsonbException jsonFailure) {
      if (!(value instanceof Serializable)) {
        throw jsonFailure;
      }
      try {
        return serialization.encode(value);
      } catch (IllegalArgumentException serializationFailure) {
        throw new IllegalArgumentException(
            jsonFailure.getMessage() + "; and " + serializationFailure.getMessage());
      }
    }
  }

  /** Returns a codec that refuses to read what was written for other fields of the type. */
  @Override
  public Codec<T> forCache() {
    Codec<T> codec = cacheCodec;
    if (codec == null) {
      var strict =
          new MessageCodec<>(
              type, mayBeSerializable, JsonCodec.<T>of(type).forCache(), serialization.forCache());
      codec = Codec.of(strict::encode, strict::decode);
      cacheCodec = codec;
    }
    return codec;
  }

  @Override
  public T decode(byte[] bytes) {
    // No UTF-8 text starts with the magic number.
    boolean serialized =
        mayBeSerializable
            && bytes.length > 1
            && ByteBuffer.wrap(bytes).getShort() == ObjectStreamConstants.STREAM_MAGIC;
    return (serialized ? serialization : json).decode(bytes);
  }
}
