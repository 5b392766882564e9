package io.keyway.redis.cdi.coordination;

import io.keyway.redis.cdi.Locked;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A validated {@link Locked} annotation. */
record LockDefinition(
    String name,
    List<Integer> keyIndexes,
    Duration maxWait,
    Duration leaseTime,
    String factoryName) {
  static LockDefinition parse(BeanMethod target) {
    Method method = target.requireDeclarationWith(Locked.class);
    Locked annotation = method.getAnnotation(Locked.class);
    var settings =
        new AnnotationSettings(
            Locked.class,
            annotation.value(),
            new BeanMethod(method.getDeclaringClass(), method).getQualifiedName());
    if (Modifier.isPrivate(method.getModifiers()) || Modifier.isStatic(method.getModifiers())) {
      throw settings.createError("a private or static method cannot be intercepted");
    }
    Optional<String> asynchronousType =
        findAsynchronousType(method).or(() -> findAsynchronousType(target.beanClass()));
    // Jakarta's annotations switch threads before this interceptor, and MicroProfile's after it.
    if (asynchronousType.filter(type -> !type.startsWith("jakarta.")).isPresent()) {
      throw settings.createError(
          "with @%s the lock would be released before the method runs"
              .formatted(asynchronousType.get()));
    }
    if (CompletionStage.class.isAssignableFrom(method.getReturnType())
        && asynchronousType.isEmpty()) {
      throw settings.createError("the lock would be released before the returned stage completes");
    }
    Parameter[] parameters = method.getParameters();
    List<Integer> keyIndexes =
        IntStream.range(0, parameters.length)
            .filter(index -> parameters[index].isAnnotationPresent(Locked.Key.class))
            .boxed()
            .toList();
    for (int index : keyIndexes) {
      Class<?> type = parameters[index].getType();
      if (!KeyText.isSupported(type)) {
        throw settings.createError(
            "a key must be " + KeyText.SUPPORTED_TYPES + ", but one is a " + type.getTypeName());
      }
    }
    return new LockDefinition(
        settings.getName(),
        keyIndexes,
        settings.getDuration("maxWait", annotation.maxWait(), Duration.ZERO),
        settings.getLeaseTime(annotation.leaseTime()),
        annotation.connectionFactory().strip());
  }

  /** Returns the qualified name of the element's annotation {@code Asynchronous}. */
  private static Optional<String> findAsynchronousType(AnnotatedElement element) {
    return Stream.of(element.getAnnotations())
        .map(each -> each.annotationType())
        .filter(type -> type.getSimpleName().equals("Asynchronous"))
        .map(Class::getName)
        .findFirst();
  }

  String buildLockName(Object[] arguments) {
    return keyIndexes.isEmpty()
        ? name
        : name + ":" + KeyText.format(keyIndexes.stream().map(index -> arguments[index]));
  }
}
