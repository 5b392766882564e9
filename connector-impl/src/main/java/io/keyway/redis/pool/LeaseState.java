package io.keyway.redis.pool;

/** What a borrower's commands may have left on a leased socket, in rising order of severity. */
public enum LeaseState {
  /** Nothing but a WATCH or MULTI, whose end the replies show. */
  TRACKED,
  NEEDS_RESET,
  /** State that RESET does not clear. */
  UNUSABLE
}
