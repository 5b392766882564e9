package io.keyway.redis.client;

import static io.keyway.redis.RedisException.Reason.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.pool.PoolCounts;
import io.keyway.redis.pool.ReturnFailure;
import io.keyway.redis.util.Failure;
import java.util.List;
import org.junit.jupiter.api.Test;

class DiagnosticsSnapshotTest {
  @Test
  void theCountOfReturnFailuresSaturates() {
    DiagnosticsSnapshot sum = createSnapshot(Long.MAX_VALUE - 1, 0).plus(createSnapshot(2, 0));

    assertThat(sum.returnFailures()).isEqualTo(Long.MAX_VALUE);
    assertThat(sum.plus(sum).returnFailures()).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void theLastReturnFailureIsTheLatestInWhateverOrderThePoolsAreAdded() {
    DiagnosticsSnapshot earlier = createSnapshot(1, 10);
    DiagnosticsSnapshot later = createSnapshot(1, 20);

    for (DiagnosticsSnapshot sum :
        List.of(earlier.plus(later), later.plus(earlier).plus(DiagnosticsSnapshot.EMPTY))) {
      assertThat(sum.lastReturnFailure().orElseThrow()).hasMessage("at 20");
    }
  }

  private static DiagnosticsSnapshot createSnapshot(long failureCount, long atNanos) {
    ReturnFailure latest = new ReturnFailure(new Failure(TIMEOUT, "at " + atNanos), atNanos);
    return DiagnosticsSnapshot.of(new PoolCounts(0, 0, 0, 0, 0, 0, 0, 0, failureCount, latest));
  }
}
