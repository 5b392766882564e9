package io.keyway.redis.cdi.broadcast;

import static jakarta.interceptor.Interceptor.Priority.LIBRARY_BEFORE;
import static java.util.Objects.requireNonNull;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.cdi.MessageCodec;
import io.keyway.redis.cdi.RedisFactory;
import io.keyway.redis.spi.ApplicationSettings;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.control.RequestContextController;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.Typed;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.inject.Inject;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Publishes one application's broadcast events, and fires those that it receives. The firing server
 * receives its own events from Redis too, so all servers see the same order.
 */
@ApplicationScoped
@SuppressWarnings("NullAway.Init")
class Broadcaster {
  private static final System.Logger LOG = System.getLogger(Broadcaster.class.getName());

  private record Binding(
      String factoryName,
      Codec<Object> codec,
      BroadcastChannel channel,
      Event<Object> localEvent) {}

  private final Map<String, Binding> bindings = new ConcurrentHashMap<>();
  private final Set<String> reportedRouteKeys = ConcurrentHashMap.newKeySet();
  private final AsyncNotifier asyncNotifier = new AsyncNotifier();

  /** By the JNDI name of their factory. Guarded by this. */
  private final Map<String, BroadcastChannel> channels = new HashMap<>();

  @Inject private BroadcastExtension extension;
  @Inject private BeanManager beans;
  @Inject @Any private Instance<RedisConnectionFactory> factories;
  @Inject private Instance<RequestContextController> requestContexts;

  @Produces
  @Typed(BroadcastEvent.class)
  @RouteKey("")
  BroadcastEvent produceEvent(InjectionPoint point) {
    var key = (RouteKey) point.getQualifiers().iterator().next();
    return new BroadcastEvent(key.value(), this);
  }

  /** Precedes RedisProducer's observer, after which no lookup waits for a factory to be bound. */
  void subscribeAtStartup(@Observes @Priority(LIBRARY_BEFORE - 1) Startup startup) {
    bindRoutes();
  }

  /** Subscribes only once all routes are bound, since an event of any route may then arrive. */
  private synchronized void bindRoutes() {
    Map<String, BroadcastChannel> created = new HashMap<>();
    Map<String, Binding> bound = new HashMap<>();
    for (Route route : extension.getRoutes().values()) {
      if (!bindings.containsKey(route.key())) {
        BroadcastChannel channel = channels.get(route.factoryName());
        if (channel == null) {
          channel = created.computeIfAbsent(route.factoryName(), this::createChannel);
        }
        Codec<Object> codec = MessageCodec.of(route.eventType());
        bound.put(
            route.key(),
            new Binding(route.factoryName(), codec, channel, resolveLocalEvent(route)));
      }
    }
    bindings.putAll(bound);
    channels.putAll(created);
    created.values().forEach(BroadcastChannel::open);
  }

  private BroadcastChannel createChannel(String factoryName) {
    String applicationName =
        ApplicationSettings.of(Thread.currentThread().getContextClassLoader())
            .findApplicationName()
            .orElseThrow(() ->
                new RedisException(
                    Reason.INVALID_SETTINGS,
                    false,
                    "@Broadcast needs keyway.application.name, as java:app/AppName is not bound"));
    var factory = factories.select(RedisFactory.Literal.of(factoryName)).get();
    return new BroadcastChannel(
        factory, applicationName, message -> receiveEvent(factoryName, message.value()));
  }

  @SuppressWarnings("unchecked") // Its codec decodes only the route's type.
  private Event<Object> resolveLocalEvent(Route route) {
    return (Event<Object>)
        beans.getInjectableReference(route.point(), beans.createCreationalContext(null));
  }

  void publish(String routeKey, Object event, boolean asynchronous) {
    if (!bindings.containsKey(routeKey)) {
      bindRoutes(); // A singleton can fire before the Startup event.
    }
    Binding binding = requireNonNull(bindings.get(routeKey), routeKey);
    binding.channel().publish(new Envelope(asynchronous, routeKey, binding.codec().encode(event)));
  }

  private void receiveEvent(String factoryName, Envelope envelope) {
    Binding binding = bindings.get(envelope.routeKey());
    if (binding == null) {
      reportSkipped("", "a type or qualifiers that no injection point declares");
      return;
    }
    if (!binding.factoryName().equals(factoryName)) {
      return; // Two factories share a server and a namespace, so both subscriptions receive it.
    }
    Object event;
    try {
      event = binding.codec().decode(envelope.payload());
    } catch (RuntimeException e) { // Its message may quote the payload.
      reportSkipped(envelope.routeKey(), envelope.routeKey() + " after " + e.getClass().getName());
      return;
    }
    if (envelope.asynchronous()) {
      asyncNotifier.submitEvent(
          envelope.payload().length, () -> binding.localEvent().fireAsync(event));
    } else {
      fireInRequestContext(binding.localEvent(), event);
    }
  }

  private void reportSkipped(String routeKey, String description) {
    if (reportedRouteKeys.add(routeKey)) {
      LOG.log(Level.WARNING, "Skipping undecodable broadcast events of " + description);
    }
  }

  private void fireInRequestContext(Event<Object> localEvent, Object event) {
    try (Instance.Handle<RequestContextController> handle = requestContexts.getHandle()) {
      RequestContextController context = handle.get();
      context.activate();
      try {
        localEvent.fire(event);
      } finally {
        context.deactivate();
      }
    }
  }
}
