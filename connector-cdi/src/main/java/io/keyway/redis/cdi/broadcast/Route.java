package io.keyway.redis.cdi.broadcast;

import io.keyway.redis.cdi.Broadcast;
import io.keyway.redis.cdi.RedisFactory;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.DefinitionException;
import jakarta.enterprise.inject.spi.InjectionPoint;
import java.lang.annotation.Annotation;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * An event type and its qualifiers, as one or more injection points declare them.
 *
 * @param key identifies the route on every server. A receiver decodes only its own routes' types
 * @param factoryName the JNDI name of the factory that carries the events
 * @param point an injection point as it was declared, which resolves to the container's own event
 */
record Route(String key, Type eventType, String factoryName, InjectionPoint point) {
  /** Returns the route of an injection point of {@code Event}. */
  static Route of(InjectionPoint point) {
    Type eventType =
        point.getType() instanceof ParameterizedType event
            ? event.getActualTypeArguments()[0]
            : Object.class;
    if (eventType == Object.class || eventType instanceof WildcardType || hasVariable(eventType)) {
      throw new DefinitionException(
          "%s: a @Broadcast Event needs a specific event type, not %s"
              .formatted(point.getMember(), eventType.getTypeName()));
    }
    String factoryName = RedisFactory.DEFAULT;
    SortedSet<String> qualifiers = new TreeSet<>();
    for (Annotation qualifier : point.getQualifiers()) {
      if (qualifier instanceof RedisFactory factory) {
        factoryName = factory.value().strip();
      }
      if (!(qualifier instanceof Broadcast || qualifier instanceof Any)) {
        qualifiers.add(qualifier.toString());
      }
    }
    return new Route(eventType.getTypeName() + qualifiers, eventType, factoryName, point);
  }

  private static boolean hasVariable(Type type) {
    return switch (type) {
      case Class<?> _, WildcardType _ -> false;
      case ParameterizedType generic ->
          Stream.of(generic.getActualTypeArguments()).anyMatch(Route::hasVariable);
      case GenericArrayType array -> hasVariable(array.getGenericComponentType());
      default -> true;
    };
  }
}
