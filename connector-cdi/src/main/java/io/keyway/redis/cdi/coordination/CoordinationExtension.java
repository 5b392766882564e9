package io.keyway.redis.cdi.coordination;

import io.keyway.redis.cdi.Locked;
import io.keyway.redis.cdi.RateLimit;
import io.keyway.redis.cdi.RunOnce;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ProcessAnnotatedType;
import jakarta.enterprise.inject.spi.ProcessManagedBean;
import jakarta.enterprise.inject.spi.WithAnnotations;
import jakarta.interceptor.Interceptor;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Records the classes that use the annotations, and the key resolvers. The container loads it;
 * applications do not use it.
 */
public class CoordinationExtension implements Extension {
  private final Set<Class<?>> annotatedClasses = ConcurrentHashMap.newKeySet();
  private final Map<Class<?>, Bean<?>> keyResolverBeans = new ConcurrentHashMap<>();

  /** For the container. */
  public CoordinationExtension() {}

  void recordAnnotatedClass(
      @Observes @WithAnnotations({Locked.class, RunOnce.class, RateLimit.class})
          ProcessAnnotatedType<?> event) {
    Class<?> type = event.getAnnotatedType().getJavaClass();
    if (!Modifier.isAbstract(type.getModifiers()) && !type.isAnnotationPresent(Interceptor.class)) {
      annotatedClasses.add(type);
    }
  }

  /** {@code WithAnnotations} does not match the annotations of a bean's interfaces. */
  void recordBean(@Observes ProcessManagedBean<?> event) {
    Class<?> type = event.getBean().getBeanClass();
    if (RateLimit.KeyResolver.class.isAssignableFrom(type)) {
      keyResolverBeans.put(type, event.getBean());
    }
    if (BeanMethod.streamHierarchy(type)
        .filter(Class::isInterface)
        .anyMatch(each ->
            Stream.of(Locked.class, RunOnce.class, RateLimit.class)
                .anyMatch(annotationType -> BeanMethod.declaresAnnotation(each, annotationType)))) {
      annotatedClasses.add(type);
    }
  }

  Optional<Bean<?>> findKeyResolverBean(Class<?> type) {
    return Optional.ofNullable(keyResolverBeans.get(type));
  }

  List<Class<?>> getAnnotatedClasses() {
    return List.copyOf(annotatedClasses);
  }
}
