package io.keyway.redis.cdi.coordination;

import io.keyway.redis.cdi.RunOnce;
import java.lang.reflect.AnnotatedElement;
import java.time.Duration;
import java.util.stream.Stream;

/** A validated {@link RunOnce} annotation. */
record JobDefinition(String name, Duration leaseTime, String factoryName) {
  static JobDefinition parse(BeanMethod target) {
    RunOnce annotation = target.requireDeclarationWith(RunOnce.class).getAnnotation(RunOnce.class);
    var settings =
        new AnnotationSettings(RunOnce.class, annotation.value(), target.getQualifiedName());
    // A descriptor can make any method of an enterprise bean a timer method.
    if (!hasEjbAnnotation(target.method()) && !hasEjbAnnotation(target.beanClass())) {
      throw settings.createError(
          "it must be a timer method of an enterprise bean, such as one with @Schedule");
    }
    return new JobDefinition(
        settings.getName(),
        settings.getLeaseTime(annotation.leaseTime()),
        annotation.connectionFactory().strip());
  }

  private static boolean hasEjbAnnotation(AnnotatedElement element) {
    return Stream.of(element.getAnnotations())
        .anyMatch(each -> each.annotationType().getPackageName().equals("jakarta.ejb"));
  }
}
