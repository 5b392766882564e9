package io.keyway.redis.cdi;

import io.keyway.redis.RedisException;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.CacheWriter;
import io.keyway.redis.toolkit.TypedCache;
import io.keyway.redis.toolkit.WriteBehindCache;
import io.keyway.redis.toolkit.WriteBehindOptions;
import jakarta.enterprise.inject.spi.CDI;
import java.io.Serializable;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A cache that session-scoped beans and stateful EJBs can inject. Only names and types are
 * serialized. As with an {@link InjectedFactory}, they are resolved on first use.
 */
class InjectedCache<K, V> implements TypedCache<K, V>, Serializable {
  private static final long serialVersionUID = 1L;

  @SuppressWarnings("serial") // valueType is from InjectedSender.toSerializable.
  record Definition(InjectedFactory factory, String name, Class<?> keyType, Type valueType)
      implements Serializable {}

  static final class WithStringKeys<V> extends InjectedCache<String, V> implements Cache<V> {
    private static final long serialVersionUID = 1L;

    WithStringKeys(Definition definition) {
      super(definition);
    }

    @Override
    public <K> TypedCache<K, V> withKeys(
        Function<? super K, String> formatter, Function<String, ? extends K> parser) {
      return ((Cache<V>) getDelegate()).withKeys(formatter, parser);
    }
  }

  private final Definition definition;
  private transient volatile @Nullable TypedCache<K, V> delegate;

  InjectedCache(Definition definition) {
    this.definition = definition;
  }

  /**
   * Throws for an invalid setting or type. A factory without a URL fails the first call instead.
   */
  final void openUnlessUnconfigured(CacheProducer producer) {
    var _ = producer.getCodec(definition.valueType());
    var _ = producer.getOptions(definition.name());
    try {
      var _ = openCache(producer);
    } catch (RedisException _) {
      // getDelegate() throws it again.
    }
  }

  @SuppressWarnings("unchecked") // The definition has the types K and V.
  private TypedCache<K, V> openCache(CacheProducer producer) {
    Cache<?> cache =
        definition
            .factory()
            .toolkit()
            .cache(
                definition.name(),
                producer.getCodec(definition.valueType()),
                producer.getOptions(definition.name()));
    var opened =
        (TypedCache<K, V>)
            (definition.keyType() == String.class ? cache : cache.withKeys(definition.keyType()));
    delegate = opened;
    return opened;
  }

  final TypedCache<K, V> getDelegate() {
    TypedCache<K, V> current = delegate;
    return current != null ? current : openCache(CDI.current().select(CacheProducer.class).get());
  }

  @Override
  public @Nullable V get(K key, Function<? super K, ? extends @Nullable V> loader) {
    return getDelegate().get(key, loader);
  }

  @Override
  public Map<K, V> getAll(
      Collection<? extends K> keys,
      Function<? super Set<K>, ? extends Map<K, ? extends V>> loader) {
    return getDelegate().getAll(keys, loader);
  }

  @Override
  public @Nullable V getIfPresent(K key) {
    return getDelegate().getIfPresent(key);
  }

  @Override
  public void put(K key, @Nullable V value) {
    getDelegate().put(key, value);
  }

  @Override
  public void evict(K key) {
    getDelegate().evict(key);
  }

  @Override
  public void evictAll(Collection<? extends K> keys) {
    getDelegate().evictAll(keys);
  }

  @Override
  public void clear() {
    getDelegate().clear();
  }

  @Override
  public Cache.Counts counts() {
    return getDelegate().counts();
  }

  @Override
  public TypedCache<K, V> writeThrough(CacheWriter<K, V> writer) {
    return getDelegate().writeThrough(writer);
  }

  @Override
  public WriteBehindCache<K, V> writeBehind(CacheWriter<K, V> writer, WriteBehindOptions options) {
    return getDelegate().writeBehind(writer, options);
  }

  @Override
  public String toString() {
    return "Cache(" + definition.name() + ")";
  }
}
