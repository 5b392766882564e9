package io.keyway.redis.cdi.coordination;

import io.keyway.redis.cdi.RateLimit;
import io.keyway.redis.toolkit.RateLimiter;
import io.keyway.redis.toolkit.Toolkit;
import jakarta.ws.rs.HttpMethod;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** A validated {@link RateLimit} annotation. */
record LimitDefinition(
    String name,
    int limit,
    Duration period,
    Duration timeout,
    boolean failOpen,
    RateLimit annotation) {
  private static final int MAX_WINDOW_LIMIT = 10_000;
  private static final Duration MIN_DURATION = Duration.ofMillis(1);

  /** Returns the limit of a resource method, or else that of its class. */
  static Optional<LimitDefinition> find(BeanMethod target) {
    return target
        .findDeclarationWith(RateLimit.class)
        .map(method -> parse(method.getAnnotation(RateLimit.class), target.getQualifiedName()))
        .or(() ->
            BeanMethod.streamHierarchy(target.beanClass())
                .map(type -> type.getAnnotation(RateLimit.class))
                .filter(Objects::nonNull)
                .findFirst()
                .map(annotation -> parse(annotation, target.beanClass().getName())));
  }

  /** Returns the limits of a class, after checking that each annotation has an effect. */
  static List<LimitDefinition> findAll(Class<?> type, List<Method> methods) {
    List<LimitDefinition> limits = new ArrayList<>();
    for (Method method : methods) {
      BeanMethod target = new BeanMethod(type, method);
      if (isResourceMethod(target)) {
        find(target).ifPresent(limits::add);
      } else if (method.isAnnotationPresent(RateLimit.class)) {
        throw new AnnotationSettings(RateLimit.class, "", target.getQualifiedName())
            .createError("it must be a REST resource method, such as one with @GET");
      }
    }
    if (limits.isEmpty() && type.isAnnotationPresent(RateLimit.class)) {
      throw new AnnotationSettings(RateLimit.class, "", type.getName())
          .createError("the class has no REST resource method");
    }
    return limits;
  }

  private static boolean isResourceMethod(BeanMethod target) {
    return target
        .streamDeclarations()
        .flatMap(method -> Stream.of(method.getAnnotations()))
        .anyMatch(annotation -> annotation.annotationType().isAnnotationPresent(HttpMethod.class));
  }

  private static LimitDefinition parse(RateLimit annotation, String location) {
    var settings = new AnnotationSettings(RateLimit.class, annotation.name(), location);
    boolean isWindow = annotation.algorithm() == RateLimit.Algorithm.SLIDING_WINDOW;
    return new LimitDefinition(
        settings.getName(),
        settings.getCount(
            "limit", annotation.limit(), isWindow ? MAX_WINDOW_LIMIT : Integer.MAX_VALUE),
        settings.getDuration("period", annotation.period(), MIN_DURATION),
        settings.getDuration("timeout", annotation.timeout(), MIN_DURATION),
        settings.getBoolean("failOpen", annotation.failOpen()),
        annotation);
  }

  boolean countsLike(LimitDefinition other) {
    return limit == other.limit
        && period.equals(other.period)
        && annotation.algorithm() == other.annotation.algorithm();
  }

  String factoryName() {
    return annotation.connectionFactory().strip();
  }

  RateLimiter createLimiter(Toolkit toolkit) {
    RateLimiter limiter =
        switch (annotation.algorithm()) {
          case SLIDING_WINDOW -> toolkit.slidingWindow(name, limit, period);
          case TOKEN_BUCKET -> toolkit.tokenBucket(name, limit, period);
        };
    return limiter.withTimeout(timeout);
  }
}
