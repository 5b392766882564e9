package io.keyway.redis.jcache.cdi;

import io.keyway.redis.jcache.internal.RedisCacheManager;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.interceptor.InvocationContext;
import java.lang.annotation.Annotation;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.annotation.CacheInvocationContext;
import javax.cache.annotation.CacheKeyGenerator;
import javax.cache.annotation.CacheMethodDetails;
import javax.cache.annotation.CacheResolver;
import javax.cache.annotation.CacheResolverFactory;
import javax.cache.annotation.CacheResult;
import org.jspecify.annotations.Nullable;

/** Holds the operations of one application's annotated methods. */
@ApplicationScoped
class CachedMethods {
  private record MethodKey(Class<?> beanClass, Method method) {}

  private final Map<MethodKey, List<MethodOperation>> operationsByMethod =
      new ConcurrentHashMap<>();

  @SuppressWarnings("NullAway.Init")
  @Inject
  @Any
  private Instance<Object> beans;

  /** Reads the application's name on a thread that has its naming context. */
  void onStartup(@Observes Startup event) {
    try {
      var _ = JCacheExtension.getProvider().getDefaultURI();
    } catch (CacheException _) {
      // The first cache operation reads it instead.
    }
  }

  @Nullable Object invoke(InvocationContext context) throws Exception {
    var key = new MethodKey(context.getTarget().getClass(), context.getMethod());
    List<MethodOperation> operations = operationsByMethod.get(key);
    if (operations == null) {
      // Not computeIfAbsent: a resolver factory may call another annotated method.
      operations =
          MethodDetails.findAll(key.beanClass(), key.method()).stream()
              .map(this::createOperation)
              .toList();
      operationsByMethod.put(key, operations);
    }
    return invokeFrom(0, operations, context);
  }

  private static @Nullable Object invokeFrom(
      int index, List<MethodOperation> operations, InvocationContext context) throws Exception {
    return index == operations.size()
        ? context.proceed()
        : operations.get(index).invoke(context, () -> invokeFrom(index + 1, operations, context));
  }

  @SuppressWarnings("unchecked") // The annotation's type is checked.
  private MethodOperation createOperation(MethodDetails<?> details) {
    MethodDetails.Members members = details.members;
    CacheResolverFactory factory =
        members.resolverFactory() == CacheResolverFactory.class
            ? null
            : getInstance(members.resolverFactory());
    CacheResolver exceptionResolver = null;
    if (details.getCacheAnnotation() instanceof CacheResult result
        && !result.exceptionCacheName().isEmpty()) {
      exceptionResolver =
          factory == null
              ? new DefaultResolver(result.exceptionCacheName())
              : factory.getExceptionCacheResolver((CacheMethodDetails<CacheResult>) details);
    }
    return new MethodOperation(
        details,
        factory == null
            ? new DefaultResolver(details.getCacheName())
            : factory.getCacheResolver(details),
        exceptionResolver,
        members.keyGenerator() == CacheKeyGenerator.class
            ? null
            : getInstance(members.keyGenerator()));
  }

  /** Returns the bean of {@code type}, or a new instance if it is not a bean. */
  private <T> T getInstance(Class<T> type) {
    Instance<T> candidates = beans.select(type);
    if (!candidates.isUnsatisfied()) {
      return candidates.get();
    }
    try {
      Constructor<T> constructor = type.getDeclaredConstructor();
      constructor.setAccessible(true);
      return constructor.newInstance();
    } catch (ReflectiveOperationException e) {
      throw new CacheException(
          type.getName()
              + " is not a CDI bean, and its no-argument constructor is missing or failed",
          e);
    }
  }

  /** Resolves a name in the default manager, and creates the cache if it does not exist. */
  private static final class DefaultResolver implements CacheResolver {
    private final String cacheName;
    private volatile @Nullable Cache<Object, Object> cache;

    DefaultResolver(String cacheName) {
      this.cacheName = cacheName;
    }

    @Override
    @SuppressWarnings("unchecked") // The caller uses Object keys and values.
    public <K, V> Cache<K, V> resolveCache(CacheInvocationContext<? extends Annotation> context) {
      Cache<Object, Object> current = cache;
      if (current == null || current.isClosed()) {
        current =
            JCacheExtension.getProvider()
                .getCacheManager()
                .unwrap(RedisCacheManager.class)
                .getOrCreateCache(cacheName);
        cache = current;
      }
      return (Cache<K, V>) current;
    }
  }
}
