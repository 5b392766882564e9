package io.keyway.redis;

import java.util.function.Function;

/**
 * Encodes and decodes keys or values of one type. A codec is thread-safe. It encodes on the
 * caller's thread before anything is queued, so a failure there sends nothing.
 *
 * @param <T> the type that the application sees
 */
public interface Codec<T> {
  /**
   * Text as UTF-8: the default for keys and values. Bytes that are not valid UTF-8, and strings
   * with an unpaired surrogate, throw {@link RedisException} with reason {@code CODEC}.
   */
  Codec<String> STRING = of(StrictUtf8::encode, StrictUtf8::decode);

  /** Unconverted bytes. Arguments are copied, so the caller may reuse its array at once. */
  Codec<byte[]> BYTES = of(byte[]::clone, bytes -> bytes);

  /** Returns the value's bytes in an array that must not be modified afterwards. */
  byte[] encode(T value);

  /** Decodes a value. The codec may retain {@code bytes}. */
  T decode(byte[] bytes);

  /**
   * Returns the codec that a cache uses in place of this one. A cache can load a value again, so
   * that codec may refuse to decode whatever another version of the class wrote. By default it is
   * this codec.
   */
  default Codec<T> forCache() {
    return this;
  }

  /** Creates a codec from an encoder and a decoder. */
  static <T> Codec<T> of(Function<? super T, byte[]> encoder, Function<byte[], T> decoder) {
    return new Codec<>() {
      @Override
      public byte[] encode(T value) {
        return encoder.apply(value);
      }

      @Override
      public T decode(byte[] bytes) {
        return decoder.apply(bytes);
      }
    };
  }
}
