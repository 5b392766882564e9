package io.keyway.redis.stress;

/** Makes a {@link StackOverflowError} occur at each point of an action in turn. */
final class StackExhaustion {
  static final int STACK_BYTES = 256 * 1024;

  private StackExhaustion() {}

  /** Runs {@code action} at the stack limit, then one frame higher each time, until it returns. */
  @SuppressWarnings("InfiniteRecursion")
  static void runFromStackLimit(Runnable action) {
    try {
      runFromStackLimit(action);
    } catch (StackOverflowError _) {
      action.run();
    }
  }
}
