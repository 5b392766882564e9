package io.keyway.redis.config;

/** How a container's factory takes part in Jakarta transactions. */
public enum TransactionLevel {
  /** It does not: buffered writes are applied after the commit. */
  NONE,
  /** As a resource that commits in one phase. */
  LOCAL,
  /** As a resource that commits in two phases, and recovers. */
  XA
}
