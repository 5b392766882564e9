package io.keyway.redis.dispatch.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class SlotSequencerTest {
  private record Call(Set<Integer> slots, SlotSequencer.Ticket ticket) {
    boolean overlaps(Call other) {
      return slots == null || other.slots == null || !Collections.disjoint(slots, other.slots);
    }
  }

  @Test
  void aCallIsReadyExactlyWhenNoEarlierOneSharesASlot() {
    Random random = new Random(1);
    SlotSequencer sequencer = new SlotSequencer();
    List<Call> queue = new ArrayList<>();
    for (int step = 0; step < 20_000; step++) {
      if (random.nextInt(12) >= queue.size()) {
        Set<Integer> slots =
            random.nextInt(8) == 0
                ? null
                : random.ints(2, 0, 6).boxed().collect(Collectors.toSet());
        queue.add(new Call(slots, sequencer.enqueue(slots)));
      } else {
        queue.remove(random.nextInt(queue.size())).ticket().release();
      }
      for (int i = 0; i < queue.size(); i++) {
        Call call = queue.get(i);
        assertThat(call.ticket().ready.isDone())
            .isEqualTo(queue.subList(0, i).stream().noneMatch(call::overlaps));
      }
    }
  }
}
