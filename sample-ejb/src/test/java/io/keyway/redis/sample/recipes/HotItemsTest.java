package io.keyway.redis.sample.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.sample.recipes.HotItems.Hot;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class HotItemsTest extends RecipeTest {
  private Instant now = Instant.parse("2030-01-01T12:00:00Z");

  @Test
  void viewsAreSummedOverTenMinutesAndThenDropOut() {
    HotItems hot = new HotItems(client, () -> now);
    List.of("old", "old", "old", "steady").forEach(hot::viewed);
    now = now.plusSeconds(599);
    hot.viewed("steady");
    assertThat(hot.top(5)).containsExactly(new Hot("old", 3), new Hot("steady", 2));
    assertThat(hot.top(1)).containsExactly(new Hot("old", 3));

    now = now.plusSeconds(1);

    assertThat(hot.top(5)).containsExactly(new Hot("steady", 1));
    assertEveryKeyExpires();
  }

  @Test
  void itRunsOnTheServersClock() {
    HotItems hot = new HotItems(client);
    assertThat(hot.top(5)).isEmpty();
    hot.viewed(SPECIAL_CHARACTERS_NAME);
    assertThat(hot.top(5)).containsExactly(new Hot(SPECIAL_CHARACTERS_NAME, 1));
  }
}
