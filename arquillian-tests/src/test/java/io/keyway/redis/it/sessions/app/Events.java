package io.keyway.redis.it.sessions.app;

import io.keyway.redis.Redis;
import jakarta.enterprise.inject.spi.CDI;

/** Records events in Redis, so that a test sees those of all nodes. */
public final class Events {
  public static final String KEY = "session-events";

  private Events() {}

  static void recordEvent(String event) {
    CDI.current().select(Redis.class).get().rpush(KEY, event);
  }
}
