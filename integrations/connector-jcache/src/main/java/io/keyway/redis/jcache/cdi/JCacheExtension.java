package io.keyway.redis.jcache.cdi;

import io.keyway.redis.jcache.RedisCachingProvider;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.AnnotatedMember;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ProcessAnnotatedType;
import jakarta.enterprise.inject.spi.ProcessBean;
import jakarta.enterprise.inject.spi.ProcessBeanAttributes;
import jakarta.enterprise.inject.spi.WithAnnotations;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import javax.cache.CacheManager;
import javax.cache.Caching;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheRemoveAll;
import javax.cache.annotation.CacheResult;
import javax.cache.spi.CachingProvider;

/**
 * Binds the {@link CacheInterceptor} to annotated methods, and makes the provider and its default
 * manager injectable. On Payara it replaces the server's own interceptors and beans for these.
 */
public class JCacheExtension implements Extension {
  private static final String PAYARA_PACKAGE = "fish.payara.cdi.jsr107";
  private static final Set<Type> PROVIDED_TYPES = Set.of(CacheManager.class, CachingProvider.class);

  /** Those of {@link #PROVIDED_TYPES} for which the application has a default bean of its own. */
  private final Set<Type> overriddenTypes = ConcurrentHashMap.newKeySet();

  /** Returns the provider that {@link Caching} gives the calling module. */
  static CachingProvider getProvider() {
    return Caching.getCachingProvider(RedisCachingProvider.class.getName());
  }

  <T> void bindInterceptor(
      @Observes
          @WithAnnotations({
            CacheResult.class,
            CachePut.class,
            CacheRemove.class,
            CacheRemoveAll.class
          })
          ProcessAnnotatedType<T> event) {
    Class<T> type = event.getAnnotatedType().getJavaClass();
    if (type.getPackageName().equals(PAYARA_PACKAGE)) {
      event.veto();
    } else if (!type.isInterface() && !Modifier.isAbstract(type.getModifiers())) {
      event
          .configureAnnotatedType()
          .filterMethods(method -> hasOperations(type, method.getJavaMember()))
          .forEach(method -> method.add(new CacheOperation.Literal()));
    }
  }

  private static boolean hasOperations(Class<?> type, Method method) {
    return (method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) == 0
        && !MethodDetails.findAll(type, method).isEmpty();
  }

  void vetoPayaraProducers(@Observes ProcessBeanAttributes<?> event) {
    if (event.getAnnotated() instanceof AnnotatedMember<?> member
        && PROVIDED_TYPES.contains(member.getBaseType())
        && member.getJavaMember().getDeclaringClass().getPackageName().equals(PAYARA_PACKAGE)) {
      event.veto();
    }
  }

  void recordApplicationBean(@Observes ProcessBean<?> event) {
    if (event.getBean().getQualifiers().contains(Default.Literal.INSTANCE)) {
      PROVIDED_TYPES.stream()
          .filter(event.getBean().getTypes()::contains)
          .forEach(overriddenTypes::add);
    }
  }

  void addBeans(@Observes AfterBeanDiscovery event) {
    addBean(event, CachingProvider.class, JCacheExtension::getProvider);
    addBean(event, CacheManager.class, () -> getProvider().getCacheManager());
  }

  private <T> void addBean(AfterBeanDiscovery event, Class<T> type, Supplier<T> supplier) {
    if (!overriddenTypes.contains(type)) {
      event
          .addBean()
          .id(JCacheExtension.class.getName() + "#" + type.getSimpleName())
          .beanClass(CachedMethods.class)
          .types(type, Object.class)
          .createWith(_ -> supplier.get());
    }
  }
}
