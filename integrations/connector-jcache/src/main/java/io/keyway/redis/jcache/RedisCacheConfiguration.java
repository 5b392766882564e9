package io.keyway.redis.jcache;

import io.keyway.redis.Codec;
import java.util.Objects;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.configuration.Factory;
import javax.cache.configuration.MutableConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * A cache configuration that can replace Java serialization with another codec for the values.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public final class RedisCacheConfiguration<K, V> extends MutableConfiguration<K, V> {
  private static final long serialVersionUID = 1L;

  /** Null for Java serialization. */
  private @Nullable Factory<? extends Codec<V>> valueCodecFactory;

  /** Creates the default configuration. */
  public RedisCacheConfiguration() {}

  /** Copies a configuration. */
  public RedisCacheConfiguration(CompleteConfiguration<K, V> configuration) {
    super(configuration);
    if (configuration instanceof RedisCacheConfiguration<K, V> other) {
      valueCodecFactory = other.valueCodecFactory;
    }
  }

  /** Returns the factory of the values' codec, or null for Java serialization. */
  public @Nullable Factory<? extends Codec<V>> getValueCodecFactory() {
    return valueCodecFactory;
  }

  /** Sets the factory of the values' codec, or null for Java serialization. */
  public RedisCacheConfiguration<K, V> setValueCodecFactory(
      @Nullable Factory<? extends Codec<V>> factory) {
    valueCodecFactory = factory;
    return this;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return super.equals(other)
        && Objects.equals(
            valueCodecFactory,
            other instanceof RedisCacheConfiguration<?, ?> redis ? redis.valueCodecFactory : null);
  }

  @Override
  public int hashCode() {
    return super.hashCode() + Objects.hashCode(valueCodecFactory);
  }
}
