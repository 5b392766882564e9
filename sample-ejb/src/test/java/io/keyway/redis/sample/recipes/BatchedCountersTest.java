package io.keyway.redis.sample.recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.sample.recipes.BatchedCounters.Batch;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BatchedCountersTest extends RecipeTest {
  private final Set<String> storedIds = new HashSet<>();
  private final Map<String, Long> totals = new HashMap<>();
  private BatchedCounters counters;

  @BeforeEach
  void create() {
    counters = new BatchedCounters(redis);
  }

  @Test
  void aCrashBeforeTheCommitLosesNothing() {
    counters.add("g", SPECIAL_CHARACTERS_NAME, 5);
    crashWhileFlushing(batch -> {});
    counters.add("g", SPECIAL_CHARACTERS_NAME, 2);

    assertTotalsAfterFlushing(Map.of(SPECIAL_CHARACTERS_NAME, 7L));
  }

  @Test
  void aCrashAfterTheCommitDoublesNothing() {
    counters.add("g", "a", 5);
    crashWhileFlushing(this::addOnce);
    counters.add("g", "a", 2);

    assertTotalsAfterFlushing(Map.of("a", 7L));
  }

  @Test
  void aSlowFlushDoesNotDropTheBatchAfterItsOwn() {
    counters.add("g", "a", 5);

    counters.flush(
        "g",
        slowBatch -> {
          counters.flush("g", this::addOnce);
          counters.add("g", "a", 2);
          crashWhileFlushing(batch -> {});
          addOnce(slowBatch);
        });

    assertTotalsAfterFlushing(Map.of("a", 7L));
  }

  @Test
  void flushesThatRaceEachOtherAndNewCountsAddUp() {
    ConcurrentCallers.of(
        300,
        i -> {
          counters.add("g", "c" + i % 2, 1);
          return counters.flush("g", this::addOnce);
        });

    assertTotalsAfterFlushing(Map.of("c0", 150L, "c1", 150L));
  }

  private synchronized void addOnce(Batch batch) {
    if (storedIds.add(batch.id())) {
      batch.counts().forEach((counter, amount) -> totals.merge(counter, amount, Long::sum));
    }
  }

  private void crashWhileFlushing(Consumer<Batch> beforeTheCrash) {
    BatchedCounters.Database crashing =
        batch -> {
          beforeTheCrash.accept(batch);
          throw new IllegalStateException("crash");
        };
    assertThatThrownBy(() -> counters.flush("g", crashing)).hasMessage("crash");
  }

  private void assertTotalsAfterFlushing(Map<String, Long> expected) {
    // One flush for a batch that was left over, and one for the counts since.
    counters.flush("g", this::addOnce);
    counters.flush("g", this::addOnce);
    assertThat(totals).isEqualTo(expected);
    assertThat(counters.flush("g", this::addOnce)).isFalse();
    assertThat(redis.keys("*")).isEmpty();
  }
}
