package io.keyway.redis.sessions.store;

import java.util.concurrent.ThreadLocalRandom;

/**
 * Creates versions. They are random and not counters, since a failover can roll a counter back.
 * Each starts with the time at which its deployment started.
 */
record AttributeVersions(long startMillis) {
  private static final int RADIX = 32;

  String createVersion() {
    return Long.toString(startMillis, RADIX)
        + "."
        + Long.toUnsignedString(ThreadLocalRandom.current().nextLong(), RADIX);
  }

  /** Returns whether {@code version} may come from a later release of the application. */
  boolean isFromLaterDeployment(String version) {
    int separatorIndex = version.indexOf('.');
    return separatorIndex > 0 && Long.parseLong(version, 0, separatorIndex, RADIX) > startMillis;
  }
}
