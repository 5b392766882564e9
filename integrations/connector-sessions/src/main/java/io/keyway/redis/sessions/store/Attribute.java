package io.keyway.redis.sessions.store;

import org.jspecify.annotations.Nullable;

/** One value of an attribute, or its removal, which all requests on a node share. */
final class Attribute {
  /** Null for a removal that has not been saved, and for a value that did not deserialize. */
  final @Nullable Object value;

  /** The serialized value at the time when it was set or loaded. */
  final byte[] bytes;

  final boolean mutable;

  /** Why the value did not deserialize, or null. */
  final @Nullable String failure;

  /** Whether a request has set or removed it, and has yet to save. A load does not replace it. */
  volatile boolean pending;

  /** Guarded by this. */
  private boolean activated;

  private Attribute(
      @Nullable Object value,
      byte[] bytes,
      boolean mutable,
      boolean pending,
      @Nullable String failure) {
    this.failure = failure;
    this.value = value;
    this.bytes = bytes;
    this.mutable = mutable;
    this.pending = pending;
    this.activated = pending;
  }

  static Attribute ofAssigned(Object value, byte[] bytes) {
    return new Attribute(value, bytes, !AttributeCodec.isImmutable(value), true, null);
  }

  static Attribute ofRemoved() {
    return new Attribute(null, new byte[0], false, true, null);
  }

  static Attribute ofLoaded(Object value, byte[] stored) {
    boolean mutable = !AttributeCodec.isImmutable(value);
    byte[] baseline = mutable ? AttributeCodec.computeBaseline(value, stored) : stored;
    return new Attribute(value, baseline, mutable, false, null);
  }

  static Attribute ofUnreadable(byte[] stored, String failure) {
    return new Attribute(null, stored, false, false, failure);
  }

  /** Returns the value, after notifying a deserialized one on its first use. */
  synchronized @Nullable Object activateValue(Activation activation) {
    if (!activated && value != null) {
      activated = true;
      activation.notifyDidActivate(value);
    }
    return value;
  }
}
