package io.keyway.redis.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class StackGuardTest {
  /** Assumes that a frame of {@link #recurseUnchecked} takes at most 128 bytes. */
  private static final int MIN_HEADROOM_FRAMES = 20 * 1024 / 128;

  private int headroomFrameCount;

  /** The rounds pass through the interpreter and the JIT compilers. */
  @Test
  void aPassedCheckLeavesHeadroom() throws Exception {
    StackGuard.checkHeadroom();
    FutureTask<Void> task =
        new FutureTask<>(
            () -> {
              for (int round = 0; round < 100; round++) {
                headroomFrameCount = 0;
                recurseChecked();
                assertThat(headroomFrameCount).isGreaterThan(MIN_HEADROOM_FRAMES);
              }
            },
            null);
    Thread.ofPlatform().stackSize(256 * 1024).start(task);
    task.get();
  }

  /** Measures the remaining stack in the deepest frame that passes the check. */
  @SuppressWarnings("InfiniteRecursion")
  private void recurseChecked() {
    StackGuard.checkHeadroom();
    try {
      recurseChecked();
    } catch (StackOverflowError _) {
      try {
        recurseUnchecked();
      } catch (StackOverflowError _) {
        // The count is complete.
      }
    }
  }

  @SuppressWarnings("InfiniteRecursion")
  private void recurseUnchecked() {
    headroomFrameCount++;
    recurseUnchecked();
  }
}
