package io.keyway.redis.commands;

/** A command's result for one of several hash fields or stream entries. */
public enum EntryStatus {
  /** There is no such field or entry. */
  MISSING,
  /** It is unchanged. */
  UNCHANGED,
  /** Its expiry was set or removed, or it was acknowledged, and it still exists. */
  CHANGED,
  /** It was deleted. */
  DELETED
}
