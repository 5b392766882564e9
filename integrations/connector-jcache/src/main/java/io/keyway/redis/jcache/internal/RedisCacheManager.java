package io.keyway.redis.jcache.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisException;
import io.keyway.redis.jcache.RedisCacheConfiguration;
import io.keyway.redis.serialization.SerializationCodec;
import io.keyway.redis.spi.ApplicationLifecycle;
import io.keyway.redis.spi.ApplicationSettings;
import io.keyway.redis.spi.DefaultFactory;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.spi.ResourceScope;
import java.net.URI;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.configuration.Configuration;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.spi.CachingProvider;
import org.jspecify.annotations.Nullable;

/** The caches of one application on one connection factory. Configurations are local to the JVM. */
public final class RedisCacheManager implements CacheManager {
  /** The scheme of the URI {@code keyway:APPLICATION}, which selects the default factory. */
  public static final String SCHEME = "keyway";

  final ApplicationSettings settings;

  private final CachingProvider provider;
  private final URI uri;
  private final ClassLoader loader;
  private final Properties properties;

  /** Not null if all modules of this application share the manager. */
  private final @Nullable ApplicationLifecycle application;

  private final Consumer<CacheManager> onClose;
  private final String applicationName;
  private final ResourceScope scope;
  private final Map<String, RedisCache<?, ?>> cachesByName = new ConcurrentHashMap<>();
  private volatile boolean closed;

  /** It does not contact Redis. {@code defaultApplicationName} applies to a Redis URL. */
  public RedisCacheManager(
      CachingProvider provider,
      URI uri,
      ClassLoader loader,
      @Nullable ApplicationLifecycle application,
      Properties properties,
      Supplier<String> defaultApplicationName,
      Consumer<CacheManager> onClose) {
    this.provider = provider;
    this.uri = uri;
    this.loader = loader;
    this.application = application;
    this.properties = properties;
    this.onClose = onClose;
    try {
      settings = ApplicationSettings.of(loader);
      boolean isDefaultFactory = SCHEME.equals(uri.getScheme());
      applicationName =
          isDefaultFactory ? uri.getSchemeSpecificPart() : defaultApplicationName.get();
      scope = isDefaultFactory ? DefaultFactory.openScope(settings) : openClientScope(uri);
    } catch (RedisException e) {
      throw new CacheException("Cannot create the cache manager: " + e.getMessage(), e);
    }
  }

  private static ResourceScope openClientScope(URI uri) {
    if (!String.valueOf(uri.getScheme()).matches("(?i)(redis|valkey)s?")) {
      throw new CacheException(
          "A cache manager's URI must be keyway:APPLICATION or a Redis URL, but its scheme is "
              + uri.getScheme());
    }
    RedisClient client = RedisClient.create(uri.toString());
    ResourceScope scope = ExtensionContext.of(client).openScope();
    scope.register(client::close);
    return scope;
  }

  /** Returns the URI without a login or settings, which may be secret. */
  String getDisplayName() {
    return uri.toString().replaceFirst("\\?.*", "").replaceFirst("//.*@", "//");
  }

  /** In a shared manager, the codec resolves classes in the calling module. */
  Codec<Object> createSerializationCodec() {
    Codec<Object> defaultCodec = createSerializationCodec(loader);
    if (application == null) {
      return defaultCodec;
    }
    Map<ClassLoader, Codec<Object>> codecsByLoader = new ConcurrentHashMap<>();
    Supplier<Codec<Object>> current =
        () ->
            application.equals(ApplicationLifecycle.findCurrent())
                ? codecsByLoader.computeIfAbsent(
                    Thread.currentThread().getContextClassLoader(),
                    RedisCacheManager::createSerializationCodec)
                : defaultCodec;
    return Codec.of(value -> current.get().encode(value), bytes -> current.get().decode(bytes));
  }

  private static Codec<Object> createSerializationCodec(ClassLoader loader) {
    return SerializationCodec.of(Object.class, loader).forCache();
  }

  private EntryStore openStore(String cacheName) {
    String engineName = "jcache/" + URLEncoder.encode(applicationName, UTF_8) + "/" + cacheName;
    return new EntryStore(scope, cacheName, engineName);
  }

  private void checkOpen() {
    if (closed) {
      throw new IllegalStateException("The cache manager " + getDisplayName() + " is closed");
    }
  }

  private @Nullable RedisCache<?, ?> findCache(String cacheName) {
    checkOpen();
    return cachesByName.get(requireNonNull(cacheName, "cacheName"));
  }

  @Override
  public synchronized <K, V, C extends Configuration<K, V>> Cache<K, V> createCache(
      String cacheName, C configuration) {
    if (findCache(cacheName) != null) {
      throw new CacheException("A cache named " + cacheName + " already exists");
    }
    if (!requireNonNull(configuration, "configuration").isStoreByValue()) {
      throw new UnsupportedOperationException("A cache in Redis requires storeByValue=true");
    }
    var cache = new RedisCache<>(this, openStore(cacheName), copy(configuration));
    try {
      cache.start();
    } catch (RuntimeException e) {
      cache.close();
      throw e;
    }
    cachesByName.put(cacheName, cache);
    return cache;
  }

  private static <K, V> RedisCacheConfiguration<K, V> copy(Configuration<K, V> configuration) {
    return new RedisCacheConfiguration<>(
        configuration instanceof CompleteConfiguration<K, V> complete
            ? complete
            : new MutableConfiguration<K, V>()
                .setTypes(configuration.getKeyType(), configuration.getValueType()));
  }

  /** Returns the cache, after creating it with the default configuration if it does not exist. */
  public Cache<Object, Object> getOrCreateCache(String cacheName) {
    Cache<Object, Object> cache = getCache(cacheName);
    if (cache != null) {
      return cache;
    }
    synchronized (this) {
      cache = getCache(cacheName);
      return cache != null ? cache : createCache(cacheName, new MutableConfiguration<>());
    }
  }

  @Override
  public <K, V> @Nullable Cache<K, V> getCache(
      String cacheName, Class<K> keyType, Class<V> valueType) {
    RedisCache<?, ?> cache = findCache(cacheName);
    List<Class<?>> types =
        List.of(requireNonNull(keyType, "keyType"), requireNonNull(valueType, "valueType"));
    if (cache != null) {
      Configuration<?, ?> configuration = cache.management.copyConfiguration();
      List<Class<?>> actualTypes =
          List.of(configuration.getKeyType(), configuration.getValueType());
      if (!actualTypes.equals(types)) {
        throw new ClassCastException(
            "Cache %s has the key and value types %s, not %s"
                .formatted(cacheName, actualTypes, types));
      }
    }
    return getCache(cacheName);
  }

  @Override
  @SuppressWarnings("unchecked") // JCache defines this method as unchecked.
  public <K, V> @Nullable Cache<K, V> getCache(String cacheName) {
    return (Cache<K, V>) findCache(cacheName);
  }

  @Override
  public Iterable<String> getCacheNames() {
    checkOpen();
    return List.copyOf(cachesByName.keySet());
  }

  /** Also removes the entries of a cache that is closed, or that only other nodes have created. */
  @Override
  public void destroyCache(String cacheName) {
    RedisCache<?, ?> cache = findCache(cacheName);
    if (cache != null) {
      cache.close();
    }
    openStore(cacheName).clear();
  }

  void release(RedisCache<?, ?> cache) {
    cachesByName.remove(cache.getName(), cache);
  }

  @Override
  public void enableManagement(String cacheName, boolean enabled) {
    RedisCache<?, ?> cache = findCache(cacheName);
    if (cache != null) {
      cache.management.setManagementEnabled(enabled);
    }
  }

  @Override
  public void enableStatistics(String cacheName, boolean enabled) {
    RedisCache<?, ?> cache = findCache(cacheName);
    if (cache != null) {
      cache.management.setStatisticsEnabled(enabled);
    }
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    onClose.accept(this);
    cachesByName.values().forEach(RedisCache::close);
    scope.close();
  }

  @Override
  public boolean isClosed() {
    return closed;
  }

  @Override
  public CachingProvider getCachingProvider() {
    return provider;
  }

  @Override
  public URI getURI() {
    return uri;
  }

  @Override
  public ClassLoader getClassLoader() {
    return loader;
  }

  @Override
  public Properties getProperties() {
    return properties;
  }

  @Override
  public <T> T unwrap(Class<T> type) {
    return Unwrapping.unwrap(this, type);
  }
}
