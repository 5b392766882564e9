package io.keyway.redis.jcache.cdi;

import io.keyway.redis.jcache.internal.MethodCache;
import io.keyway.redis.jcache.keys.DefaultCacheKey;
import jakarta.interceptor.InvocationContext;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.concurrent.Callable;
import javax.cache.annotation.CacheKeyGenerator;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheRemoveAll;
import javax.cache.annotation.CacheResolver;
import javax.cache.annotation.CacheResult;
import org.jspecify.annotations.Nullable;

/** Performs one annotation of one method. */
final class MethodOperation {
  /** Carries a method's exception through the cache's loader. */
  private static final class MethodException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final Exception exception;

    MethodException(Exception exception) {
      super(null, null, false, false);
      this.exception = exception;
    }
  }

  private final MethodDetails<?> details;
  private final CacheResolver resolver;
  private final @Nullable CacheResolver exceptionResolver;
  private final @Nullable CacheKeyGenerator keyGenerator;
  private final Class<?> returnType;

  MethodOperation(
      MethodDetails<?> details,
      CacheResolver resolver,
      @Nullable CacheResolver exceptionResolver,
      @Nullable CacheKeyGenerator keyGenerator) {
    this.details = details;
    this.resolver = resolver;
    this.exceptionResolver = exceptionResolver;
    this.keyGenerator = keyGenerator;
    this.returnType =
        MethodType.methodType(details.getMethod().getReturnType()).wrap().returnType();
  }

  @Nullable Object invoke(InvocationContext context, Callable<@Nullable Object> method)
      throws Exception {
    CacheInvocation<?> invocation = new CacheInvocation<>(details, context);
    MethodCache cache = MethodCache.of(resolver.resolveCache(invocation));
    return switch (details.getCacheAnnotation()) {
      case CacheResult result -> getResult(result, cache, invocation, method);
      case CachePut put ->
          invokeAndUpdate(
              method,
              () ->
                  putValue(
                      cache, generateKey(invocation), context.getParameters()[details.valueIndex]),
              put.afterInvocation(),
              put.cacheFor(),
              put.noCacheFor());
      case CacheRemove remove ->
          invokeAndUpdate(
              method,
              () -> cache.remove(generateKey(invocation)),
              remove.afterInvocation(),
              remove.evictFor(),
              remove.noEvictFor());
      case CacheRemoveAll removeAll ->
          invokeAndUpdate(
              method,
              cache::removeAll,
              removeAll.afterInvocation(),
              removeAll.evictFor(),
              removeAll.noEvictFor());
      default -> throw new IllegalStateException("unknown " + details.getCacheAnnotation());
    };
  }

  private Object generateKey(CacheInvocation<?> invocation) {
    if (keyGenerator != null) {
      return keyGenerator.generateCacheKey(invocation);
    }
    Object[] parameters = invocation.context().getParameters();
    return new DefaultCacheKey(
        Arrays.stream(details.keyIndexes).mapToObj(index -> parameters[index]).toArray());
  }

  /** Null cannot be stored, but must not leave the previous value in the cache. */
  private static void putValue(MethodCache cache, Object key, @Nullable Object value) {
    if (value == null) {
      cache.remove(key);
    } else {
      cache.put(key, value);
    }
  }

  private @Nullable Object getResult(
      CacheResult annotation,
      MethodCache cache,
      CacheInvocation<?> invocation,
      Callable<@Nullable Object> method)
      throws Exception {
    Object key = generateKey(invocation);
    if (!annotation.skipGet()) {
      try {
        Object cached = cache.get(key, () -> load(annotation, key, invocation, method));
        // Another method, or another version of this one, may have stored another type.
        if (cached == null || returnType.isInstance(cached)) {
          return cached;
        }
      } catch (MethodException e) {
        throw e.exception;
      }
    }
    Object result = invokeAndCacheException(annotation, key, invocation, method);
    putValue(cache, key, result);
    return result;
  }

  private @Nullable Object load(
      CacheResult annotation,
      Object key,
      CacheInvocation<?> invocation,
      Callable<@Nullable Object> method) {
    if (exceptionResolver != null
        && MethodCache.of(exceptionResolver.resolveCache(invocation)).getIfPresent(key)
            instanceof Exception cached) {
      throw new MethodException(cached);
    }
    try {
      return invokeAndCacheException(annotation, key, invocation, method);
    } catch (Exception e) {
      throw new MethodException(e);
    }
  }

  private @Nullable Object invokeAndCacheException(
      CacheResult annotation,
      Object key,
      CacheInvocation<?> invocation,
      Callable<@Nullable Object> method)
      throws Exception {
    try {
      return method.call();
    } catch (Exception e) {
      if (exceptionResolver != null
          && isSelected(e, annotation.cachedExceptions(), annotation.nonCachedExceptions(), true)) {
        MethodCache.of(exceptionResolver.resolveCache(invocation)).putException(key, e);
      }
      throw e;
    }
  }

  private static @Nullable Object invokeAndUpdate(
      Callable<@Nullable Object> method,
      Runnable update,
      boolean afterInvocation,
      Class<?>[] includedTypes,
      Class<?>[] excludedTypes)
      throws Exception {
    if (!afterInvocation) {
      update.run();
      return method.call();
    }
    Object result;
    try {
      result = method.call();
    } catch (Exception | Error e) {
      try {
        if (isSelected(e, includedTypes, excludedTypes, false)) {
          update.run();
        }
      } catch (RuntimeException updateFailure) {
        e.addSuppressed(updateFailure);
      }
      throw e;
    }
    update.run();
    return result;
  }

  /** {@code defaultResult} applies if both arrays are empty. */
  private static boolean isSelected(
      Throwable failure,
      Class<?>[] includedTypes,
      Class<?>[] excludedTypes,
      boolean defaultResult) {
    if (includedTypes.length == 0 && excludedTypes.length == 0) {
      return defaultResult;
    }
    return (includedTypes.length == 0
            || Arrays.stream(includedTypes).anyMatch(type -> type.isInstance(failure)))
        && Arrays.stream(excludedTypes).noneMatch(type -> type.isInstance(failure));
  }
}
