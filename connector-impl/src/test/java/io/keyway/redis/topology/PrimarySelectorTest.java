package io.keyway.redis.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.config.Address;
import java.util.List;
import org.junit.jupiter.api.Test;

class PrimarySelectorTest {
  private static final Address OLD = new Address("old", 6379);
  private static final Address NEW = new Address("new", 6379);
  private static final Address THIRD = new Address("third", 6379);
  private static final SentinelReport STALE = new SentinelReport(1, OLD, true, List.of(NEW));
  private static final SentinelReport FRESH = new SentinelReport(2, NEW, true, List.of(NEW, THIRD));
  private static final long LATER_NANOS = 10 * PrimarySelector.DISPUTE_TIMEOUT_NANOS;

  private final PrimarySelector selector = new PrimarySelector(3);

  @Test
  void oneSentinelWithAHigherEpochOverridesTheMajority() {
    assertThat(selector.selectPrimary(List.of(), 0)).isNull();
    assertThat(selector.selectPrimary(List.of(STALE), 0)).isEqualTo(OLD);

    assertThat(selector.selectPrimary(List.of(STALE, FRESH, STALE), 0)).isEqualTo(NEW);
    assertThat(selector.selectPrimary(List.of(STALE, FRESH, STALE), LATER_NANOS)).isEqualTo(NEW);
    assertThat(selector.listReplicas(List.of(STALE, FRESH))).containsExactly(THIRD);
  }

  @Test
  void aStaleSentinelNeverWinsByBeingTheLastOneLeft() {
    selector.selectPrimary(List.of(FRESH), 0);

    assertThat(selector.selectPrimary(List.of(), 0)).isEqualTo(NEW);
    assertThat(selector.selectPrimary(List.of(STALE), 0)).isEqualTo(NEW);
    assertThat(selector.selectPrimary(List.of(STALE), LATER_NANOS)).isEqualTo(NEW);
  }

  @Test
  void recreatedSentinelsWinAfterTheDisputeTimeout() {
    SentinelReport recreated = new SentinelReport(0, THIRD, true, List.of());
    selector.selectPrimary(List.of(FRESH), 0);

    assertThat(selector.selectPrimary(List.of(recreated, recreated), 0)).isEqualTo(NEW);
    assertThat(selector.selectPrimary(List.of(recreated, recreated, FRESH), 1)).isEqualTo(NEW);
    assertThat(selector.selectPrimary(List.of(recreated, recreated), LATER_NANOS)).isEqualTo(NEW);
    assertThat(
            selector.selectPrimary(
                List.of(recreated, recreated), LATER_NANOS + PrimarySelector.DISPUTE_TIMEOUT_NANOS))
        .isEqualTo(THIRD);
    assertThat(selector.isDisputed()).isFalse();
  }
}
