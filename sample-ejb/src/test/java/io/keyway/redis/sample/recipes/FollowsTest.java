package io.keyway.redis.sample.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class FollowsTest extends RecipeTest {
  @Test
  void commonFollowsAreThoseOfBoth() {
    Follows follows = new Follows(redis);
    List.of("w", "x", "y", "z").forEach(followed -> follows.follow("a", followed));
    List.of("z", "y", "x", "v")
        .forEach(followed -> follows.follow(SPECIAL_CHARACTERS_NAME, followed));
    follows.unfollow("a", "y");

    assertThat(follows.common("a", SPECIAL_CHARACTERS_NAME)).containsExactly("x", "z");
    assertThat(follows.common("a", "stranger")).isEmpty();
  }

  @Test
  void nobodyFollowsMoreThanTheLimit() {
    Follows follows = new Follows(redis);

    var accepted =
        ConcurrentCallers.of(Follows.MAX_FOLLOWED + 20, i -> follows.follow("a", "u" + i));

    assertThat(Collections.frequency(accepted, true)).isEqualTo(Follows.MAX_FOLLOWED);
    assertThat(follows.follow("a", "u" + accepted.indexOf(true))).isTrue();
  }
}
