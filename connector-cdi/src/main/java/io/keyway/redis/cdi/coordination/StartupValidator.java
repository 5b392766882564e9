package io.keyway.redis.cdi.coordination;

import io.keyway.redis.RedisException;
import io.keyway.redis.cdi.Locked;
import io.keyway.redis.cdi.RateLimit;
import io.keyway.redis.cdi.RunOnce;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.inject.Inject;
import jakarta.interceptor.Interceptor;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Fails the deployment for an invalid annotation or setting, or a missing factory. */
@ApplicationScoped
class StartupValidator {
  private final Map<String, BeanMethod> jobsByName = new HashMap<>();
  private final Map<String, LimitDefinition> limitsByName = new HashMap<>();

  @SuppressWarnings("NullAway.Init")
  @Inject
  private Coordinator coordinator;

  /** Synchronized, since each module of an EAR may send the event. */
  synchronized void validateAnnotations(
      @Observes @Priority(Interceptor.Priority.LIBRARY_BEFORE - 1) Startup startup,
      CoordinationExtension extension,
      KeyResolverBeans beans) {
    try {
      for (Class<?> type : extension.getAnnotatedClasses()) {
        List<Method> methods = listMethods(type);
        methods.forEach(method -> validateInterceptors(new BeanMethod(type, method)));
        if (BeanMethod.streamHierarchy(type)
            .anyMatch(each -> BeanMethod.declaresAnnotation(each, RateLimit.class))) {
          LimitDefinition.findAll(type, methods).forEach(limit -> validateLimit(limit, beans));
        }
      }
    } catch (RedisException e) {
      throw new DeploymentException(e.getMessage(), e);
    }
  }

  /** Returns the declared and inherited methods, without those that are overridden. */
  private static List<Method> listMethods(Class<?> type) {
    return BeanMethod.streamHierarchy(type)
        .filter(each -> each != Object.class)
        .flatMap(each -> Stream.of(each.getDeclaredMethods()))
        .filter(method -> !method.isSynthetic() && !new BeanMethod(type, method).isOverridden())
        .toList();
  }

  private void validateInterceptors(BeanMethod target) {
    if (target.checkBinding(Locked.class)) {
      coordinator.getKeyspace(coordinator.getLock(target).factoryName());
    }
    if (target.checkBinding(RunOnce.class)) {
      String name = JobDefinition.parse(target).name();
      BeanMethod other = jobsByName.putIfAbsent(name, target);
      if (other != null && !other.equals(target)) {
        throw new DeploymentException(
            "@RunOnce on %s and on %s have the same name, %s"
                .formatted(other.getQualifiedName(), target.getQualifiedName(), name));
      }
      coordinator.getJob(target);
    }
  }

  private void validateLimit(LimitDefinition limit, KeyResolverBeans beans) {
    if (!limitsByName.computeIfAbsent(limit.name(), _ -> limit).countsLike(limit)) {
      throw new DeploymentException(
          "the @RateLimit annotations named "
              + limit.name()
              + " differ in limit, period or algorithm");
    }
    ClientKeys.createResolver(limit.annotation().key(), beans);
    coordinator.getKeyspace(limit.factoryName());
  }
}
