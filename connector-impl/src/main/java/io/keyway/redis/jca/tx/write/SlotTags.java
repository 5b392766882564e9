package io.keyway.redis.jca.tx.write;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.keyway.redis.spi.HashSlots;
import java.util.Arrays;

/** The hash tags that put Keyway's own keys into the cluster slot of a transaction's keys. */
public final class SlotTags {
  private static final int[] TAGS_BY_SLOT = computeTags();

  private SlotTags() {}

  /** Returns the least number that hashes to {@code slot}, or 0 for {@link HashSlots#NONE}. */
  public static int getTag(int slot) {
    return slot == HashSlots.NONE ? 0 : TAGS_BY_SLOT[slot];
  }

  private static int[] computeTags() {
    int[] tags = new int[HashSlots.COUNT];
    Arrays.fill(tags, -1);
    for (int tag = 0, missing = HashSlots.COUNT; missing > 0; tag++) {
      int slot = HashSlots.of(Integer.toString(tag).getBytes(US_ASCII));
      if (tags[slot] < 0) {
        tags[slot] = tag;
        missing--;
      }
    }
    return tags;
  }
}
