package io.keyway.redis.sample.recipes;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.Transaction;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;

/** The last ten different items that each user looked at. */
@Dependent
public class RecentlyViewed {
  private static final int MAX_ITEMS = 10;
  private static final Duration LIFETIME = Duration.ofDays(30);

  private final RedisConnectionFactory redis;

  @Inject
  public RecentlyViewed(RedisConnectionFactory redis) {
    this.redis = redis;
  }

  /** Puts the item first. One block, or two tabs could each remove it and then each add it. */
  public void viewed(String user, String item) {
    String key = key(user);
    try (RedisConnection connection = redis.getConnection()) {
      Transaction move = connection.multi();
      move.lrem(key, 0, item);
      move.lpush(key, List.of(item));
      move.ltrim(key, 0, MAX_ITEMS - 1);
      move.expire(key, LIFETIME);
      move.exec();
    }
  }

  /** Returns the user's items, latest first. */
  public List<String> of(String user) {
    return redis.redis().lrange(key(user), 0, -1);
  }

  private static String key(String user) {
    return "shop:recent:" + user;
  }
}
