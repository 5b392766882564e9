package io.keyway.redis.jcache.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisException;
import io.keyway.redis.jcache.keys.KeyEncoder;
import java.lang.System.Logger.Level;
import java.lang.invoke.MethodType;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.cache.CacheException;
import javax.cache.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * Converts one cache's keys and values, and checks their types. The stored bytes are an optional
 * key section ({@code K}, a 4-byte length and the serialized key), a tag byte and the value. The
 * key section is present unless the key's text is a literal. This is a stored format.
 */
final class EntryCodec<K, V> {
  private static final System.Logger LOG = System.getLogger(EntryCodec.class.getName());
  private static final byte KEY_TAG = 'K';
  private static final byte STRING_TAG = 'S';
  private static final byte BYTES_TAG = 'B';
  private static final byte SERIALIZED_TAG = 'J';
  private static final byte CUSTOM_TAG = 'C';
  private static final int KEY_HEADER_LENGTH = 1 + Integer.BYTES;

  /** A key and its canonical text. */
  record EncodedKey<K>(K key, String text) {}

  private final String cacheName;
  private final Class<K> keyType;
  private final Class<V> valueType;
  private final @Nullable Codec<V> customCodec;
  private final Codec<Object> serialization;
  private final KeyEncoder keyEncoder;
  private final AtomicBoolean hasLoggedFailure = new AtomicBoolean();

  EntryCodec(
      String cacheName,
      Configuration<K, V> configuration,
      @Nullable Codec<V> customCodec,
      Codec<Object> serialization) {
    this.cacheName = cacheName;
    this.keyType = toWrapperType(configuration.getKeyType());
    this.valueType = toWrapperType(configuration.getValueType());
    this.customCodec = customCodec == null ? null : customCodec.forCache();
    this.serialization = serialization;
    this.keyEncoder = new KeyEncoder(serialization);
  }

  @SuppressWarnings("unchecked") // The type of int.class is Class<Integer>.
  private static <T> Class<T> toWrapperType(Class<T> type) {
    return (Class<T>) MethodType.methodType(type).wrap().returnType();
  }

  EncodedKey<K> encodeKey(K key) {
    try {
      return new EncodedKey<>(key, keyEncoder.encode(keyType.cast(requireNonNull(key, "key"))));
    } catch (IllegalArgumentException e) {
      throw createFailure(e);
    }
  }

  byte[] encodeEntry(EncodedKey<K> key, V value) {
    V checkedValue = valueType.cast(requireNonNull(value, "value"));
    try {
      if (customCodec != null) {
        return assemble(key, CUSTOM_TAG, customCodec.encode(checkedValue));
      }
      if (value instanceof byte[] bytes) {
        return assemble(key, BYTES_TAG, bytes);
      }
      byte[] utf8 = value instanceof String text ? encodeUtf8(text) : null;
      return utf8 != null
          ? assemble(key, STRING_TAG, utf8)
          : assemble(key, SERIALIZED_TAG, serialization.encode(value));
    } catch (IllegalArgumentException | RedisException e) {
      throw createFailure(e);
    }
  }

  private CacheException createFailure(RuntimeException cause) {
    return new CacheException("Cache " + cacheName + ": " + cause.getMessage(), cause);
  }

  /** Returns null if {@code text} has an unpaired surrogate. */
  private static byte @Nullable [] encodeUtf8(String text) {
    try {
      return Codec.STRING.encode(text);
    } catch (RedisException _) {
      return null;
    }
  }

  private byte[] assemble(EncodedKey<K> key, byte tag, byte[] value) {
    if (KeyEncoder.decodeLiteral(key.text()) != null) {
      return ByteBuffer.allocate(1 + value.length).put(tag).put(value).array();
    }
    byte[] keyBytes = serialization.encode(key.key());
    return ByteBuffer.allocate(KEY_HEADER_LENGTH + keyBytes.length + 1 + value.length)
        .put(KEY_TAG)
        .putInt(keyBytes.length)
        .put(keyBytes)
        .put(tag)
        .put(value)
        .array();
  }

  /** Returns null if {@code stored} is null or cannot be decoded, as after a class has changed. */
  @Nullable V decodeValue(byte @Nullable [] stored) {
    try {
      return stored == null ? null : decodeValueOrThrow(stored);
    } catch (RuntimeException e) {
      logFailure(e);
      return null;
    }
  }

  V decodeValueOrThrow(byte[] stored) {
    int tagIndex = getKeySectionLength(stored);
    byte tag = stored[tagIndex];
    int offset = tagIndex + 1;
    if (tag == STRING_TAG) {
      return valueType.cast(new String(stored, offset, stored.length - offset, UTF_8));
    }
    byte[] bytes = Arrays.copyOfRange(stored, offset, stored.length);
    if (tag == CUSTOM_TAG && customCodec != null) {
      return customCodec.decode(bytes);
    }
    if (tag == BYTES_TAG) {
      return valueType.cast(bytes);
    }
    // A configured codec also keeps Java deserialization away from the values.
    if (tag == SERIALIZED_TAG && customCodec == null) {
      return valueType.cast(serialization.decode(bytes));
    }
    throw new IllegalArgumentException("the value was stored with another codec");
  }

  /** Returns null if the key cannot be decoded. */
  @Nullable EncodedKey<K> decodeKey(String text, byte[] stored) {
    try {
      int endIndex = getKeySectionLength(stored);
      Object key =
          endIndex == 0
              ? requireNonNull(KeyEncoder.decodeLiteral(text), "the entry has no key section")
              : serialization.decode(Arrays.copyOfRange(stored, KEY_HEADER_LENGTH, endIndex));
      return new EncodedKey<>(keyType.cast(key), text);
    } catch (RuntimeException e) {
      logFailure(e);
      return null;
    }
  }

  private static int getKeySectionLength(byte[] stored) {
    if (stored[0] != KEY_TAG) {
      return 0;
    }
    int keyLength = ByteBuffer.wrap(stored).getInt(1);
    if (keyLength < 0 || keyLength >= stored.length - KEY_HEADER_LENGTH) {
      throw new IllegalArgumentException("the key section's length exceeds the entry's");
    }
    return KEY_HEADER_LENGTH + keyLength;
  }

  private void logFailure(RuntimeException failure) {
    // A custom codec's message may quote the value.
    LOG.log(
        hasLoggedFailure.getAndSet(true) ? Level.DEBUG : Level.WARNING,
        "Cache {0} treats an entry that it cannot decode as absent: {1}",
        cacheName,
        customCodec == null ? failure.getMessage() : failure.getClass().getName());
  }
}
