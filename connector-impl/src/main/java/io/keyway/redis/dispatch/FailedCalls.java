package io.keyway.redis.dispatch;

import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.util.Failure;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Counts failures where they reach a caller. So a pipeline or a cluster's call counts once, however
 * many requests it took, and internal requests not at all.
 */
public final class FailedCalls {
  public final LongAdder timeouts = new LongAdder();
  public final LongAdder unknownOutcomes = new LongAdder();

  /** Records the end of a call; {@code failure} is null on success. */
  public void recordFailure(@Nullable Failure failure) {
    if (failure != null && failure.reason() == Reason.TIMEOUT) {
      timeouts.increment();
    }
    if (failure != null && failure.mayHaveRun()) {
      unknownOutcomes.increment();
    }
  }
}
