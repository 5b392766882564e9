package io.keyway.redis.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Assertions on how a call fails, whether it throws or its future does. */
final class Failures {
  private Failures() {}

  /** Asserts that the call fails for this reason, with {@code mayHaveRun()} false. */
  static AbstractThrowableAssert<?, RedisException> assertNotRun(
      Reason reason, ThrowingCallable call) {
    return assertFails(reason, false, call);
  }

  /** Asserts that the call fails for this reason, with {@code mayHaveRun()} true. */
  static AbstractThrowableAssert<?, RedisException> assertMayHaveRun(
      Reason reason, ThrowingCallable call) {
    return assertFails(reason, true, call);
  }

  /** Asserts that the future was failed by the time it was returned, with nothing run. */
  static AbstractThrowableAssert<?, RedisException> assertRefusedAtOnce(
      Reason reason, CompletableFuture<?> future) {
    assertThat(future).isDone();
    return assertNotRun(reason, future::join);
  }

  static RedisException catchFailure(ThrowingCallable call) {
    Throwable thrown = catchThrowable(call);
    for (Throwable each = thrown; each != null; each = each.getCause()) {
      if (each instanceof RedisException failure) {
        return failure;
      }
    }
    throw new AssertionError("Expected a RedisException, but the outcome was " + thrown, thrown);
  }

  private static AbstractThrowableAssert<?, RedisException> assertFails(
      Reason reason, boolean mayHaveRun, ThrowingCallable call) {
    RedisException failure = catchFailure(call);
    assertThat(failure.reason()).as("the reason of %s", failure).isEqualTo(reason);
    assertThat(failure.mayHaveRun()).as("mayHaveRun() of %s", failure).isEqualTo(mayHaveRun);
    return assertThat(failure);
  }
}
