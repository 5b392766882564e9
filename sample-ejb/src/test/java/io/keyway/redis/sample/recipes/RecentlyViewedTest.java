package io.keyway.redis.sample.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecentlyViewedTest extends RecipeTest {
  @Test
  void theLastTenDifferentItemsAreKeptLatestFirst() {
    RecentlyViewed recent = new RecentlyViewed(client);
    IntStream.rangeClosed(1, 12).forEach(i -> recent.viewed(SPECIAL_CHARACTERS_NAME, "" + i));
    recent.viewed(SPECIAL_CHARACTERS_NAME, "7");

    assertThat(recent.of(SPECIAL_CHARACTERS_NAME))
        .containsExactly("7", "12", "11", "10", "9", "8", "6", "5", "4", "3");
    assertThat(recent.of("other")).isEmpty();
    assertEveryKeyExpires();
  }
}
