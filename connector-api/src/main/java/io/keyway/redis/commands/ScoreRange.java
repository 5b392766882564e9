package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.prefixBound;

import io.keyway.redis.Command;

/** A range of scores, as in {@code ScoreRange.between(0, 10).excludingMax()}. */
public final class ScoreRange {
  private final double min;
  private final double max;
  private final boolean minIncluded;
  private final boolean maxIncluded;

  private ScoreRange(double min, boolean minIncluded, double max, boolean maxIncluded) {
    this.min = min;
    this.minIncluded = minIncluded;
    this.max = max;
    this.maxIncluded = maxIncluded;
  }

  /** Returns the scores from min to max, both included. */
  public static ScoreRange between(double min, double max) {
    return new ScoreRange(min, true, max, true);
  }

  /** Returns the scores from min up. */
  public static ScoreRange atLeast(double min) {
    return between(min, Double.POSITIVE_INFINITY);
  }

  /** Returns the scores up to max. */
  public static ScoreRange atMost(double max) {
    return between(Double.NEGATIVE_INFINITY, max);
  }

  /** Returns every score. */
  public static ScoreRange all() {
    return atLeast(Double.NEGATIVE_INFINITY);
  }

  /** Returns this range without its lower bound itself. */
  public ScoreRange excludingMin() {
    return new ScoreRange(min, false, max, maxIncluded);
  }

  /** Returns this range without its upper bound itself. */
  public ScoreRange excludingMax() {
    return new ScoreRange(min, minIncluded, max, false);
  }

  Bounds bounds() {
    return new Bounds("BYSCORE", bound(min, minIncluded), bound(max, maxIncluded));
  }

  private static byte[] bound(double score, boolean included) {
    Command.Builder<?, ?> holder = Command.named("ZRANGE").arg(score);
    return included ? holder.raw().argument(1) : prefixBound('(', holder);
  }
}
