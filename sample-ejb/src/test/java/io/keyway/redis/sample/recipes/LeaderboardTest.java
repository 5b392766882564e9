package io.keyway.redis.sample.recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.sample.recipes.Leaderboard.Standing;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LeaderboardTest extends RecipeTest {
  private static final long MAX_POINTS = (1L << 53) - 1;

  private Leaderboard board;

  @BeforeEach
  void create() {
    board = new Leaderboard(redis);
  }

  @Test
  void whoeverReachedAScoreFirstIsAhead() {
    board.add("b", "a", 4);
    board.add("b", "m", 10);
    board.add("b", "z", 10);
    assertThat(board.add("b", "a", 6)).isEqualTo(new Standing(3, "a", 10));
    board.add("b", SPECIAL_CHARACTERS_NAME, 11);

    assertThat(board.top("b", 3))
        .containsExactly(
            new Standing(1, SPECIAL_CHARACTERS_NAME, 11),
            new Standing(2, "m", 10),
            new Standing(3, "z", 10));
    assertThat(board.find("b", "a")).contains(new Standing(4, "a", 10));
    assertThat(board.find("b", "latest")).isEmpty();
    assertThat(board.top("b", 0)).isEmpty();
    assertEveryKeyExpires();
  }

  @Test
  void theOrderHoldsWhenTheClockIsSetBack() {
    String anHourAhead = Long.toString(redis.time().plusSeconds(3600).toEpochMilli() * 1000);
    redis.hset("shop:{board:b}:members", "latest", anHourAhead);

    List.of("m", "z", "a").forEach(player -> board.add("b", player, 1));

    assertThat(board.top("b", 3)).extracting(Standing::player).containsExactly("m", "z", "a");
  }

  @Test
  void theLargestScoresAreExactAndStillTieByTime() {
    board.add("b", "behind", MAX_POINTS - 1);
    board.add("b", "first", MAX_POINTS - 1);
    board.add("b", "first", 1);
    board.add("b", "second", MAX_POINTS);

    assertThatThrownBy(() -> board.add("b", "first", 1)).isInstanceOf(ArithmeticException.class);
    assertThatIllegalArgumentException().isThrownBy(() -> board.add("b", "first", 0));
    assertThat(board.top("b", 9))
        .containsExactly(
            new Standing(1, "first", MAX_POINTS),
            new Standing(2, "second", MAX_POINTS),
            new Standing(3, "behind", MAX_POINTS - 1));
    assertThat(board.find("b", "second")).contains(new Standing(2, "second", MAX_POINTS));
  }

  @Test
  void pointsAddedAtOnceAllCountAndAPlayerAppearsOnce() {
    ConcurrentCallers.of(200, i -> board.add(SPECIAL_CHARACTERS_NAME, "p" + i % 2, 3));

    assertThat(board.top(SPECIAL_CHARACTERS_NAME, 9))
        .extracting(Standing::points)
        .containsExactly(300L, 300L);
  }
}
