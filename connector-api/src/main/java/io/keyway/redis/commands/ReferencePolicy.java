package io.keyway.redis.commands;

/** How deleting a stream entry treats groups that refer to it. Needs Redis 8.2; not in Valkey. */
public enum ReferencePolicy {
  /** Deletes it, and leaves it in the groups' pending lists. */
  KEEPREF,
  /** Deletes it, and removes it from the groups' pending lists. */
  DELREF,
  /** Deletes it only if every group has read and acknowledged it. */
  ACKED
}
