package io.keyway.redis.spi;

import io.keyway.redis.Subscription;
import java.util.List;

/** An {@link ExtensionContext} that its creator closes, typically when an application stops. */
public interface ResourceScope extends ExtensionContext, AutoCloseable {
  /**
   * Notifies the registered resources, closes the subscriptions and child scopes, and rejects new
   * ones. It does not block. Commands still run afterwards, so that a resource can clean up in
   * Redis. Closing again does nothing.
   */
  @Override
  void close();

  /**
   * Closes the subscriptions opened through {@link #factory()}, and rejects new ones with the
   * reason {@code CLOSED}. It does not block, and leaves the rest of the scope open.
   *
   * @return the subscriptions, so that the caller can wait for their listeners
   */
  List<Subscription> closeSubscriptions();
}
