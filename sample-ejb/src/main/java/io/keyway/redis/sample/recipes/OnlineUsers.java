package io.keyway.redis.sample.recipes;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.Transaction;
import io.keyway.redis.commands.ScoreRange;
import io.keyway.redis.commands.SortOrder;
import io.keyway.redis.commands.When;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;

/** Who was seen in the last minute: a sorted set of users, scored by Redis's clock. */
@Dependent
public class OnlineUsers {
  private static final String KEY = "shop:online";
  private static final Duration HEARTBEAT_TIMEOUT = Duration.ofMinutes(1);

  private final RedisConnectionFactory redis;
  private final InstantSource clock;

  @Inject
  public OnlineUsers(RedisConnectionFactory redis) {
    this(redis, redis.redis()::time);
  }

  OnlineUsers(RedisConnectionFactory redis, InstantSource clock) {
    this.redis = redis;
    this.clock = clock;
  }

  /** Records a heartbeat, and removes the users whose last heartbeat has expired. */
  public void seen(String user) {
    long nowMillis = clock.millis();
    try (RedisConnection connection = redis.getConnection()) {
      Transaction heartbeat = connection.multi();
      // GT: a heartbeat that was delayed must not undo a later one.
      heartbeat.zadd(KEY, When.GT, (double) nowMillis, user);
      heartbeat.zremrangebyscore(KEY, ScoreRange.atMost(computeCutoffMillis(nowMillis)));
      heartbeat.expire(KEY, HEARTBEAT_TIMEOUT);
      heartbeat.exec();
    }
  }

  /** Takes a user off at once, as on logging out. */
  public void left(String user) {
    redis.redis().zrem(KEY, List.of(user));
  }

  /** Returns how many are online. */
  public long count() {
    return redis.redis().zcount(KEY, onlineScoreRange());
  }

  /** Returns some of those online, the latest seen first. */
  public List<String> latest(int count) {
    return redis.redis().zrange(KEY, onlineScoreRange(), SortOrder.DESC, 0, count);
  }

  private ScoreRange onlineScoreRange() {
    return ScoreRange.atLeast(computeCutoffMillis(clock.millis())).excludingMin();
  }

  private static double computeCutoffMillis(long nowMillis) {
    return (double) (nowMillis - HEARTBEAT_TIMEOUT.toMillis());
  }
}
