package io.keyway.redis.cdi.broadcast;

import io.keyway.redis.cdi.Broadcast;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.enterprise.inject.spi.ProcessInjectionPoint;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Redirects each injection point of a {@link Broadcast} event to {@link Broadcaster}. It changes
 * the point's type, because the container's own {@code Event} bean has every qualifier, and would
 * notify the local observers before the commit. The container loads this class.
 */
public class BroadcastExtension implements Extension {
  private final Map<String, Route> routes = new ConcurrentHashMap<>();

  /** For the container. */
  public BroadcastExtension() {}

  void redirectInjectionPoint(@Observes ProcessInjectionPoint<?, ?> event) {
    InjectionPoint point = event.getInjectionPoint();
    Type rawType =
        point.getType() instanceof ParameterizedType generic
            ? generic.getRawType()
            : point.getType();
    if (rawType == Event.class
        && point.getQualifiers().stream().anyMatch(Broadcast.class::isInstance)) {
      Route route = Route.of(point);
      routes.putIfAbsent(route.key(), route);
      event
          .configureInjectionPoint()
          .type(BroadcastEvent.class)
          .qualifiers(new RouteKey.Literal(route.key()));
    }
  }

  Map<String, Route> getRoutes() {
    return Collections.unmodifiableMap(routes);
  }
}
