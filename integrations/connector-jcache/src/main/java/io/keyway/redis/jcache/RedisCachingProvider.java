package io.keyway.redis.jcache;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.keyway.redis.jcache.internal.RedisCacheManager;
import io.keyway.redis.spi.ApplicationLifecycle;
import io.keyway.redis.spi.ApplicationSettings;
import java.lang.System.Logger.Level;
import java.lang.reflect.Field;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.Caching;
import javax.cache.configuration.OptionalFeature;
import javax.cache.spi.CachingProvider;
import org.jspecify.annotations.Nullable;

/**
 * The JCache provider. Get it from {@link Caching} or by injection. In a container, its managers
 * close when the application is undeployed.
 *
 * <p>A manager's URI is either {@code keyway:APPLICATION}, for that application's caches on the
 * default connection factory, or a Redis URL, for a client that the manager owns.
 */
public final class RedisCachingProvider implements CachingProvider {
  private static final System.Logger LOG = System.getLogger(RedisCachingProvider.class.getName());

  private static final String DEFAULT_APPLICATION_NAME = "default";

  /** Each module of an EAR gets its own provider from {@link Caching}, but they share managers. */
  private static final Map<ApplicationLifecycle, Map<ManagerKey, CacheManager>> MANAGERS_BY_APP =
      new ConcurrentHashMap<>();

  /** {@code loader} is null for the manager that all modules of the application share. */
  private record ManagerKey(URI uri, @Nullable ClassLoader loader) {}

  private final Map<ManagerKey, CacheManager> managers;
  private final @Nullable ApplicationLifecycle lifecycle = ApplicationLifecycle.findCurrent();
  private volatile @Nullable String applicationName;
  private volatile boolean undeployed;
  private volatile boolean hasCloseListener = lifecycle != null;

  /** For {@link Caching}. */
  public RedisCachingProvider() {
    undeployed = lifecycle != null && !lifecycle.addCloseListener(this::onUndeploy);
    managers =
        lifecycle == null || undeployed
            ? new ConcurrentHashMap<>()
            : MANAGERS_BY_APP.computeIfAbsent(lifecycle, _ -> new ConcurrentHashMap<>());
  }

  @Override
  public CacheManager getCacheManager(
      @Nullable URI uri, @Nullable ClassLoader loader, @Nullable Properties properties) {
    ManagerKey key = createKey(uri, loader);
    CacheManager manager = managers.get(key);
    if (manager != null) {
      return manager;
    }
    synchronized (managers) {
      return createManager(key, properties);
    }
  }

  private CacheManager createManager(ManagerKey key, @Nullable Properties properties) {
    if (undeployed) {
      throw new CacheException("Cannot create a cache manager: the application is undeployed");
    }
    CacheManager manager = managers.get(key);
    if (manager == null) {
      manager =
          new RedisCacheManager(
              this,
              key.uri(),
              requireNonNullElseGet(key.loader(), this::getDefaultClassLoader),
              key.loader() == null ? lifecycle : null,
              properties == null ? new Properties() : (Properties) properties.clone(),
              this::getApplicationName,
              closedManager -> managers.remove(key, closedManager));
      managers.put(key, manager);
    }
    return manager;
  }

  @Override
  public CacheManager getCacheManager(@Nullable URI uri, @Nullable ClassLoader loader) {
    return getCacheManager(uri, loader, null);
  }

  @Override
  public CacheManager getCacheManager() {
    return getCacheManager(null, null, null);
  }

  private ManagerKey createKey(@Nullable URI uri, @Nullable ClassLoader loader) {
    return new ManagerKey(requireNonNullElseGet(uri, this::getDefaultURI), toKeyLoader(loader));
  }

  private @Nullable ClassLoader toKeyLoader(@Nullable ClassLoader loader) {
    ClassLoader defaultLoader = getDefaultClassLoader();
    if (loader != null && !loader.equals(defaultLoader)) {
      return loader;
    }
    return lifecycle == null ? defaultLoader : null;
  }

  /** Returns the context class loader, which sees the classes of the calling module. */
  @Override
  public ClassLoader getDefaultClassLoader() {
    return requireNonNullElse(
        Thread.currentThread().getContextClassLoader(), getClass().getClassLoader());
  }

  /** Returns {@code keyway:APPLICATION}. Without a container, the default name is "default". */
  @Override
  public URI getDefaultURI() {
    try {
      return new URI(RedisCacheManager.SCHEME, getApplicationName(), null);
    } catch (URISyntaxException e) {
      throw new CacheException("keyway.application.name is not valid in a URI", e);
    }
  }

  /** {@link Caching} may create the provider before CDI starts, as for a persistence unit. */
  private void addMissingCloseListener() {
    ApplicationLifecycle current = hasCloseListener ? null : ApplicationLifecycle.findCurrent();
    if (current != null && current.addCloseListener(this::onUndeploy)) {
      if (DEFAULT_APPLICATION_NAME.equals(applicationName)) {
        applicationName = null; // Other applications would share its caches.
      }
      hasCloseListener = true;
    }
  }

  private String getApplicationName() {
    addMissingCloseListener();
    String name = applicationName;
    if (name == null) {
      name = ApplicationSettings.of(getDefaultClassLoader()).findApplicationName().orElse(null);
      if (name == null && hasCloseListener) {
        throw new CacheException(
            "java:app/AppName is not bound on this thread. Set keyway.application.name.");
      }
      name = requireNonNullElse(name, DEFAULT_APPLICATION_NAME);
      applicationName = name;
    }
    return name;
  }

  @Override
  public Properties getDefaultProperties() {
    return new Properties();
  }

  @Override
  public void close() {
    managers.values().forEach(CacheManager::close);
  }

  @Override
  public void close(@Nullable ClassLoader loader) {
    ClassLoader keyLoader = toKeyLoader(loader);
    managers.forEach((key, manager) -> {
      if (Objects.equals(key.loader(), keyLoader)) {
        manager.close();
      }
    });
  }

  @Override
  public void close(@Nullable URI uri, @Nullable ClassLoader loader) {
    CacheManager manager = managers.get(createKey(uri, loader));
    if (manager != null) {
      manager.close();
    }
  }

  @Override
  public boolean isSupported(OptionalFeature feature) {
    return false;
  }

  private void onUndeploy(ApplicationLifecycle application) {
    MANAGERS_BY_APP.remove(application);
    synchronized (managers) {
      undeployed = true;
    }
    close();
    removeFromRegistry();
  }

  /**
   * {@link Caching} holds each provider strongly, and has no method to remove one. Where the server
   * supplies that class, as Payara does, this would leak the application's class loader.
   */
  private void removeFromRegistry() {
    try {
      Object registry = readField(Caching.class, "CACHING_PROVIDERS", null);
      synchronized (registry) {
        var providersByLoader =
            (Map<?, ?>) readField(registry.getClass(), "cachingProviders", registry);
        providersByLoader
            .values()
            .removeIf(providers -> ((Map<?, ?>) providers).containsValue(this));
      }
    } catch (ReflectiveOperationException | RuntimeException e) {
      LOG.log(Level.WARNING, "Cannot remove the provider from javax.cache.Caching", e);
    }
  }

  private static Object readField(Class<?> type, String name, @Nullable Object instance)
      throws ReflectiveOperationException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field.get(instance);
  }
}
