package io.keyway.redis.sample.recipes;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.Transaction;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;

/** Estimates different visitors, with a standard error of 0.81%, in at most 12 kB a day. */
@Dependent
public class UniqueVisitors {
  private static final int RETENTION_DAYS = 90;

  private final RedisConnectionFactory redis;

  @Inject
  public UniqueVisitors(RedisConnectionFactory redis) {
    this.redis = redis;
  }

  /** Records a visit. */
  public void visited(String visitor, LocalDate day) {
    try (RedisConnection connection = redis.getConnection()) {
      Transaction visit = connection.multi();
      visit.pfadd(key(day), List.of(visitor));
      visit.expire(key(day), Duration.ofDays(RETENTION_DAYS));
      visit.exec();
    }
  }

  /** Counts the visitors from the first day to the last. One who came on several counts once. */
  public long count(LocalDate first, LocalDate last) {
    if (last.isBefore(first) || !last.isBefore(first.plusDays(RETENTION_DAYS))) {
      throw new IllegalArgumentException("The period must have 1 to " + RETENTION_DAYS + " days.");
    }
    return redis.redis().pfcount(first.datesUntil(last.plusDays(1)).map(day -> key(day)).toList());
  }

  /** PFCOUNT joins the days on one node, so they share a hash tag. */
  private static String key(LocalDate day) {
    return "shop:{visitors}:" + day;
  }
}
