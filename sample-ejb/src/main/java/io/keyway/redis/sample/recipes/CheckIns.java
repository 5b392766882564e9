package io.keyway.redis.sample.recipes;

import io.keyway.redis.Pending;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.Transaction;
import io.keyway.redis.commands.BitField;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.List;

/**
 * Daily check-ins, at one bit a day in a bitmap for each user and month. The caller supplies the
 * date, since only it knows the user's time zone.
 */
@Dependent
public class CheckIns {
  private static final Duration LIFETIME = Duration.ofDays(400);

  private final RedisConnectionFactory redis;

  @Inject
  public CheckIns(RedisConnectionFactory redis) {
    this.redis = redis;
  }

  /** Checks in. Only the day's first call returns true, so a reward can depend on it. */
  public boolean checkIn(String user, LocalDate day) {
    String key = key(user, YearMonth.from(day));
    try (RedisConnection connection = redis.getConnection()) {
      Transaction checkIn = connection.multi();
      Pending<Boolean> already = checkIn.setbit(key, day.getDayOfMonth() - 1, true);
      checkIn.expire(key, LIFETIME);
      checkIn.exec();
      return !already.get();
    }
  }

  /** Returns on how many days of the month the user checked in. */
  public long daysIn(String user, YearMonth month) {
    return redis.redis().bitcount(key(user, month));
  }

  /** Returns the days in a row up to today, or up to yesterday while today is still open. */
  public int streak(String user, LocalDate today) {
    int streak = countStreakEndingOn(user, today);
    return streak > 0 ? streak : countStreakEndingOn(user, today.minusDays(1));
  }

  private int countStreakEndingOn(String user, LocalDate last) {
    int days = last.getDayOfMonth();
    // The month so far as one number, whose lowest bit is the last day.
    List<BitField> monthToDate = List.of(BitField.unsigned(days, 0));
    long bits = redis.redis().bitfieldRo(key(user, YearMonth.from(last)), monthToDate).get(0);
    int run = Long.numberOfTrailingZeros(~bits);
    return run < days ? run : run + countStreakEndingOn(user, last.minusDays(days));
  }

  private static String key(String user, YearMonth month) {
    return "shop:check-ins:" + month + ":" + user;
  }
}
