package io.keyway.redis.sample.rest;

import static jakarta.ws.rs.core.MediaType.APPLICATION_JSON;

import io.keyway.redis.sample.recipes.Leaderboard;
import io.keyway.redis.sample.recipes.Leaderboard.Standing;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The page's leaderboard. */
@Path("leaderboard")
@Produces(APPLICATION_JSON)
@ApplicationScoped
public class LeaderboardResource {
  /** The body that scores. */
  public record Score(@Nullable String player, @Nullable BigDecimal points) {}

  private static final String BOARD = "visitors";
  private static final int TOP_COUNT = 5;
  private static final int MAX_NAME_LENGTH = 30;
  private static final int MAX_POINTS = 100;

  @Inject Leaderboard leaderboard;

  @GET
  public List<Standing> top() {
    return leaderboard.top(BOARD, TOP_COUNT);
  }

  @POST
  @Consumes(APPLICATION_JSON)
  public Standing score(@Nullable Score body) {
    String player =
        InputValidator.requireText(
            "player's name",
            InputValidator.requireField("player", body, Score::player),
            MAX_NAME_LENGTH);
    int points =
        InputValidator.requireInteger(
            "points", InputValidator.requireField("points", body, Score::points));
    if (points < 1 || points > MAX_POINTS) {
      throw InputValidator.createInvalidException(
          "The points must be from 1 to " + MAX_POINTS + ".");
    }
    return leaderboard.add(BOARD, player, points);
  }
}
