package io.keyway.redis.cdi;

import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.messaging.MessageSender;
import io.keyway.redis.messaging.StreamListener;
import io.keyway.redis.spi.ApplicationLifecycle;
import io.keyway.redis.spi.MessagingSupport;
import io.keyway.redis.toolkit.Toolkit;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.AfterDeploymentValidation;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.BeforeBeanDiscovery;
import jakarta.enterprise.inject.spi.BeforeShutdown;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.enterprise.inject.spi.ProcessInjectionPoint;
import jakarta.enterprise.inject.spi.ProcessInjectionTarget;
import jakarta.enterprise.inject.spi.ProcessManagedBean;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Records the injection points of Redis types, so that only the factories it uses have to exist,
 * adds the readiness check, and tells the adapter when the application stops. The container loads
 * this class; applications do not use it.
 */
public class RedisExtension implements Extension {
  private final Queue<InjectionPoint> injectionPoints = new ConcurrentLinkedQueue<>();

  private final Queue<InjectionPoint> senderInjectionPoints = new ConcurrentLinkedQueue<>();

  private final Queue<InjectionPoint> cacheInjectionPoints = new ConcurrentLinkedQueue<>();

  private volatile @Nullable Bean<?> senderProducer;
  private volatile @Nullable ApplicationLifecycle lifecycle;
  private final Set<Class<?>> listenerClasses = ConcurrentHashMap.newKeySet();

  /** For the container. */
  public RedisExtension() {}

  /** Not in the constructor: a container may create instances that receive no events. */
  void openLifecycle(@Observes BeforeBeanDiscovery event) {
    lifecycle = ApplicationLifecycle.open(RedisExtension.class);
  }

  void addReadinessIfEnabled(@Observes BeforeBeanDiscovery event) {
    if (OptionalFeatures.isReadinessEnabled()) {
      event.addAnnotatedType(RedisReadiness.class, "keyway-readiness");
    }
  }

  void recordInjectionPoint(@Observes ProcessInjectionPoint<?, ?> event) {
    Type type = event.getInjectionPoint().getType();
    if (type.equals(Redis.class)
        || type.equals(RedisConnectionFactory.class)
        || type.equals(Toolkit.class)) {
      injectionPoints.add(event.getInjectionPoint());
    } else if (type instanceof ParameterizedType generic
        && generic.getRawType() == MessageSender.class) {
      senderInjectionPoints.add(event.getInjectionPoint());
    } else if (event.getInjectionPoint().getQualifiers().stream()
        .anyMatch(RedisCache.class::isInstance)) {
      cacheInjectionPoints.add(event.getInjectionPoint());
    }
  }

  /** On GlassFish and Payara, the extension's BeanManager cannot resolve this bean by its type. */
  void recordSenderProducer(@Observes ProcessManagedBean<SenderProducer> event) {
    senderProducer = event.getBean();
  }

  /** Not at Startup, which may follow the activation of message-driven beans. */
  void registerMessagingSupport(@Observes AfterDeploymentValidation event, BeanManager beans) {
    Bean<?> bean = senderProducer;
    if (bean != null) {
      Object proxy =
          beans.getReference(bean, MessagingSupport.class, beans.createCreationalContext(bean));
      getLifecycle().setMessagingSupport((MessagingSupport) proxy);
    }
  }

  /** The annotation is matched by name, since a server may lack Enterprise Beans. */
  void recordListener(@Observes ProcessInjectionTarget<?> event) {
    Class<?> type = event.getAnnotatedType().getJavaClass();
    if (Stream.of(type.getAnnotations())
            .anyMatch(each -> each.annotationType().getName().equals("jakarta.ejb.MessageDriven"))
        && isListener(type)) {
      listenerClasses.add(type);
    }
  }

  private static boolean isListener(@Nullable Class<?> type) {
    return type != null
        && (type.getPackageName().equals(StreamListener.class.getPackageName())
            || isListener(type.getSuperclass())
            || Stream.of(type.getInterfaces()).anyMatch(RedisExtension::isListener));
  }

  /** Returns the application's annotated message-driven beans of redis.rar, activated or not. */
  Set<Class<?>> getListenerClasses() {
    return Set.copyOf(listenerClasses);
  }

  void closeLifecycle(@Observes BeforeShutdown event) {
    getLifecycle().close();
  }

  ApplicationLifecycle getLifecycle() {
    return Objects.requireNonNull(lifecycle);
  }

  List<InjectionPoint> getSenderInjectionPoints() {
    return List.copyOf(senderInjectionPoints);
  }

  List<InjectionPoint> getCacheInjectionPoints() {
    return List.copyOf(cacheInjectionPoints);
  }

  List<InjectionPoint> getInjectionPoints() {
    return List.copyOf(injectionPoints);
  }
}
