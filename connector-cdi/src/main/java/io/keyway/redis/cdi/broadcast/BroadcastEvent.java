package io.keyway.redis.cdi.broadcast;

import static java.util.Objects.requireNonNull;

import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.NotificationOptions;
import jakarta.enterprise.inject.spi.CDI;
import jakarta.enterprise.util.TypeLiteral;
import java.io.Serializable;
import java.lang.annotation.Annotation;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** An injected broadcast event. Only its route's key is serialized. */
final class BroadcastEvent implements Event<Object>, Serializable {
  private static final long serialVersionUID = 1L;

  private final String routeKey;
  private transient volatile @Nullable Broadcaster broadcaster;

  BroadcastEvent(String routeKey, Broadcaster broadcaster) {
    this.routeKey = routeKey;
    this.broadcaster = broadcaster;
  }

  @Override
  public void fire(Object event) {
    publish(event, false);
  }

  /** The stage is complete once the event is published, or buffered until the commit. */
  @Override
  public <U> CompletionStage<U> fireAsync(U event) {
    publish(event, true);
    return CompletableFuture.completedStage(event);
  }

  @Override
  public <U> CompletionStage<U> fireAsync(U event, NotificationOptions options) {
    throw new UnsupportedOperationException(
        "NotificationOptions cannot reach other servers: call fireAsync(event)");
  }

  private void publish(Object event, boolean asynchronous) {
    Broadcaster current = broadcaster;
    if (current == null) {
      current = CDI.current().select(Broadcaster.class).get();
      broadcaster = current;
    }
    current.publish(routeKey, requireNonNull(event, "event"), asynchronous);
  }

  @Override
  public Event<Object> select(Annotation... qualifiers) {
    throw createSelectException();
  }

  @Override
  public <U> Event<U> select(Class<U> subtype, Annotation... qualifiers) {
    throw createSelectException();
  }

  @Override
  public <U> Event<U> select(TypeLiteral<U> subtype, Annotation... qualifiers) {
    throw createSelectException();
  }

  private static UnsupportedOperationException createSelectException() {
    return new UnsupportedOperationException(
        "a @Broadcast Event has no select(): declare the type and the qualifiers at an injection"
            + " point, so that every server knows them");
  }
}
