package io.keyway.redis.sessions.store;

/** Notifies an attribute's value before it is serialized, and before it is used again. */
public interface Activation {
  /** Called before each serialization of {@code value}. */
  void notifyWillPassivate(Object value);

  /**
   * Called after each serialization of {@code value}, and before a deserialized one's first use.
   */
  void notifyDidActivate(Object value);
}
