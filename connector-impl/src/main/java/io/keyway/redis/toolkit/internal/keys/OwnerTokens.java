package io.keyway.redis.toolkit.internal.keys;

import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/** Generates tokens that identify a key's owner. They are unique across JVMs. */
public final class OwnerTokens {
  private static final String JVM_PREFIX = UUID.randomUUID() + ".";
  private static final AtomicLong SEQUENCE = new AtomicLong();

  private OwnerTokens() {}

  public static String generateToken() {
    return JVM_PREFIX + SEQUENCE.incrementAndGet();
  }
}
