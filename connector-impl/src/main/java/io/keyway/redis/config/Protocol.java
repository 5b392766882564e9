package io.keyway.redis.config;

/** The version of the Redis protocol that a socket speaks. */
public enum Protocol {
  RESP2,
  RESP3
}
