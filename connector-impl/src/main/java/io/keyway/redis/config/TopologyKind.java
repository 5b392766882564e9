package io.keyway.redis.config;

/** How the servers behind a factory are arranged. */
public enum TopologyKind {
  /** One server. */
  STANDALONE,
  /** A primary and its replicas, whose addresses the sentinels know. */
  SENTINEL,
  /** Several primaries, each with a share of the keys. */
  CLUSTER
}
