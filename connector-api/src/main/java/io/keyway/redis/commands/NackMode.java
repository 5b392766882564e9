package io.keyway.redis.commands;

/** What releasing a pending entry does to its delivery count. */
public enum NackMode {
  /** Decrements it, as if the entry had not been delivered. */
  SILENT,
  /** Leaves it unchanged. */
  FAIL,
  /** Sets it to the maximum, to mark an entry that cannot be processed. */
  FATAL
}
