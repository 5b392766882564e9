package io.keyway.redis.config;

/** Where commands that only read are sent. */
public enum ReadFrom {
  /** To the primary, so that a read sees every write before it. */
  PRIMARY,
  /** To a replica, which may lag; to the primary when no replica is available. */
  REPLICA
}
