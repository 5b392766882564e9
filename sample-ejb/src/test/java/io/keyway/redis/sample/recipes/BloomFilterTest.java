package io.keyway.redis.sample.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BloomFilterTest extends RecipeTest {
  @Test
  void aFullFilterKnowsItsIdsAndLetsAboutOnePercentOfOthersThrough() {
    BloomFilter filter = new BloomFilter(redis);
    filter.fill("f", IntStream.range(0, 10_000).mapToObj(i -> "id" + i).toList());

    assertThat(ConcurrentCallers.of(500, i -> filter.mightContain("f", "id" + i * 20)))
        .containsOnly(true);
    var falsePositives = ConcurrentCallers.of(2_000, i -> filter.mightContain("f", "stranger" + i));
    assertThat(Collections.frequency(falsePositives, true)).isBetween(5, 40);
    assertThat(redis.strlen("shop:bloom:f")).isEqualTo(12_001);
  }

  @Test
  void aFilterDeniesNothingUntilItIsFilledAndKeepsWhatWasAddedMeanwhile() {
    BloomFilter filter = new BloomFilter(redis);
    assertThat(filter.mightContain("f", "old")).isTrue();
    filter.add("f", SPECIAL_CHARACTERS_NAME);
    assertThat(filter.isFilled("f")).isFalse();
    assertThat(filter.mightContain("f", "old")).isTrue();

    filter.fill("f", List.of("old"));

    assertThat(filter.isFilled("f")).isTrue();
    assertThat(filter.mightContain("f", "old")).isTrue();
    assertThat(filter.mightContain("f", SPECIAL_CHARACTERS_NAME)).isTrue();
    assertThat(filter.mightContain("f", "stranger")).isFalse();
  }
}
