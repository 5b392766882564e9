package io.keyway.redis.sample.recipes;

import io.keyway.redis.Redis;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import io.keyway.redis.commands.ScoreRange;
import io.keyway.redis.commands.Scored;
import io.keyway.redis.commands.SortOrder;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Ranks players by points. Of two with equal points, the one who got there first is ahead.
 *
 * <p>Packing the time into the score would cost the score most of its 53 bits. Redis orders equal
 * scores by member, so the time goes in front of the player's name instead.
 */
@Dependent
public class Leaderboard {
  /** A player's rank, counted from 1. */
  public record Standing(long rank, String player, long points) {}

  private static final Duration LIFETIME = Duration.ofDays(7);
  private static final Script ADD = Script.fromResource(Leaderboard.class, "leaderboard-add.lua");
  private static final Script FIND = Script.fromResource(Leaderboard.class, "leaderboard-find.lua");

  private final Redis redis;

  @Inject
  public Leaderboard(Redis redis) {
    this.redis = redis;
  }

  /**
   * Adds to a player's points. A board expires a week after its last points.
   *
   * @throws ArithmeticException if the total would reach 2^53, from where a score is not exact
   */
  public Standing add(String board, String player, long points) {
    if (points < 1) {
      throw new IllegalArgumentException("Points must be positive.");
    }
    List<String> arguments =
        List.of(player, Long.toString(points), Long.toString(LIFETIME.toSeconds()));
    return parseStanding(player, redis.eval(ADD, keys(board), arguments))
        .orElseThrow(() -> new ArithmeticException("A player's points must stay below 2^53."));
  }

  /** Returns a player's rank, if the player has any points. */
  public Optional<Standing> find(String board, String player) {
    return parseStanding(player, redis.eval(FIND, keys(board), List.of(player)));
  }

  /** Returns the best players, best first. */
  public List<Standing> top(String board, int count) {
    List<Standing> top = new ArrayList<>();
    for (Scored<String> row :
        redis.zrangeWithScores(scoresKey(board), ScoreRange.all(), SortOrder.DESC, 0, count)) {
      String player = row.member().substring(row.member().indexOf(':') + 1);
      top.add(new Standing(top.size() + 1, player, (long) row.score()));
    }
    return top;
  }

  private static Optional<Standing> parseStanding(String player, Reply rankAndPoints) {
    if (rankAndPoints.isNull()) {
      return Optional.empty();
    }
    List<Reply> pair = rankAndPoints.asList();
    return Optional.of(new Standing(pair.get(0).asLong(), player, pair.get(1).asLong()));
  }

  private static List<String> keys(String board) {
    return List.of(scoresKey(board), "shop:{board:" + board + "}:members");
  }

  private static String scoresKey(String board) {
    return "shop:{board:" + board + "}:scores";
  }
}
