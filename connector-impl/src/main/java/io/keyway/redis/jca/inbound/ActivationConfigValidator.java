package io.keyway.redis.jca.inbound;

import static io.keyway.redis.consumer.ActivationProperties.createInvalidException;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rejects a misspelled activation property. Servers drop one that the spec has no setter for, so
 * the names are read from the bean's annotation, whose class may not be visible to the adapter.
 */
final class ActivationConfigValidator {
  /** Payara reads this one itself. */
  private static final String SERVER_PROPERTY = "resourceAdapter";

  private ActivationConfigValidator() {}

  static void validate(@Nullable Class<?> bean, RedisActivationSpec spec) {
    List<String> known =
        Arrays.stream(spec.getClass().getMethods())
            .map(Method::getName)
            .filter(name -> name.startsWith("set"))
            .map(setter -> toPropertyName(setter.substring("set".length())))
            .filter(name -> !name.equals(SERVER_PROPERTY))
            .sorted()
            .toList();
    for (Annotation annotation : bean == null ? new Annotation[0] : bean.getAnnotations()) {
      if (annotation.annotationType().getName().equals("jakarta.ejb.MessageDriven")) {
        for (Annotation property : (Annotation[]) readElement(annotation, "activationConfig")) {
          String name = (String) readElement(property, "propertyName");
          if (!known.contains(name) && !name.equals(SERVER_PROPERTY)) {
            throw createInvalidException(
                name + " is unknown: this bean takes " + String.join(", ", known));
          }
        }
      }
    }
  }

  private static String toPropertyName(String name) {
    return Character.toLowerCase(name.charAt(0)) + name.substring(1);
  }

  private static Object readElement(Annotation annotation, String name) {
    try {
      return annotation.annotationType().getMethod(name).invoke(annotation);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(annotation.annotationType().getName() + "." + name, e);
    }
  }
}
