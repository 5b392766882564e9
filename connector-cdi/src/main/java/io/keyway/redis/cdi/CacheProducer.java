package io.keyway.redis.cdi;

import static jakarta.interceptor.Interceptor.Priority.LIBRARY_BEFORE;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisException;
import io.keyway.redis.cdi.InjectedCache.Definition;
import io.keyway.redis.spi.ApplicationSettings;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.CacheOptions;
import io.keyway.redis.toolkit.TypedCache;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.Typed;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.inject.Inject;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Produces one application's caches. */
@ApplicationScoped
class CacheProducer {
  // A request-scoped bean injects a cache for each request, and creating these is slow.
  private final Map<Type, Codec<?>> codecs = new ConcurrentHashMap<>();
  private final Map<String, CacheOptions> optionsByName = new ConcurrentHashMap<>();

  @SuppressWarnings("NullAway.Init")
  @Inject
  private RedisProducer factories;

  /** Without {@code Typed}, a {@code TypedCache} with string keys would match both producers. */
  @Produces
  @Typed(Cache.class)
  @RedisCache("")
  <V> Cache<V> produceCache(InjectionPoint point) {
    return createCache(point, InjectedCache.WithStringKeys<V>::new);
  }

  @Produces
  @RedisCache("")
  <K, V> TypedCache<K, V> produceTypedCache(InjectionPoint point) {
    return createCache(point, InjectedCache<K, V>::new);
  }

  private <C extends InjectedCache<?, ?>> C createCache(
      InjectionPoint point, Function<Definition, C> constructor) {
    RedisCache qualifier =
        findQualifier(point)
            .orElseThrow(() -> new DeploymentException(point + " needs @RedisCache"));
    String name = qualifier.value();
    try {
      if (name.isBlank()) {
        throw new IllegalArgumentException("the name must not be blank");
      }
      if (!(point.getType() instanceof ParameterizedType type)) {
        throw new IllegalArgumentException("its type needs type arguments");
      }
      List<Type> arguments = List.of(type.getActualTypeArguments());
      Type keyType = arguments.size() == 1 ? String.class : arguments.getFirst();
      Class<?> keyClass =
          (Class<?>)
              (InjectedSender.toSerializable(keyType) instanceof ParameterizedType generic
                  ? generic.getRawType()
                  : keyType);

      Type valueType = InjectedSender.toSerializable(arguments.getLast());
      var factory =
          (InjectedFactory) factories.createFactory(qualifier.connectionFactory().strip(), point);
      C cache = constructor.apply(new Definition(factory, name, keyClass, valueType));
      cache.openUnlessUnconfigured(this);
      return cache;
    } catch (IllegalArgumentException | RedisException e) {
      throw new DeploymentException(
          "cannot inject the cache \""
              + name
              + "\" into "
              + point.getMember()
              + ": "
              + e.getMessage(),
          e);
    }
  }

  private static Optional<RedisCache> findQualifier(InjectionPoint point) {
    return point.getQualifiers().stream()
        .filter(RedisCache.class::isInstance)
        .map(RedisCache.class::cast)
        .findFirst();
  }

  Codec<?> getCodec(Type type) {
    if (type.equals(String.class)) {
      return Codec.STRING;
    }
    return type.equals(byte[].class) ? Codec.BYTES : codecs.computeIfAbsent(type, MessageCodec::of);
  }

  CacheOptions getOptions(String name) {
    return optionsByName.computeIfAbsent(
        name,
        _ ->
            CacheSettings.readOptions(
                ApplicationSettings.of(Thread.currentThread().getContextClassLoader()), name));
  }

  /** Fails the deployment for a missing factory, an invalid setting or an unsupported type. */
  void validateCaches(
      @Observes @Priority(LIBRARY_BEFORE - 1) Startup startup,
      RedisExtension extension,
      BeanManager beans) {
    for (InjectionPoint point : extension.getCacheInjectionPoints()) {
      if (findQualifier(point)
              .filter(qualifier ->
                  RedisProducer.isApplicationWide(qualifier.connectionFactory().strip()))
              .isPresent()
          && RedisProducer.resolvesTo(CacheProducer.class, point, beans)) {
        var _ = produceTypedCache(point);
      }
    }
  }
}
