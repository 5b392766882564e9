package io.keyway.redis.commands;

/** How a member's scores in several sorted sets are combined. */
public enum Aggregate {
  /** Their sum. */
  SUM,
  /** The lowest. */
  MIN,
  /** The highest. */
  MAX,
  /** The sum of the weights of the sets that hold the member. Needs Redis 8.8; not in Valkey. */
  COUNT
}
