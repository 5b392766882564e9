package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.prefixBound;
import static java.util.Objects.requireNonNull;

import io.keyway.redis.Codecs;
import org.jspecify.annotations.Nullable;

/**
 * A range of members in the order of their bytes, for a sorted set whose scores are all the same.
 *
 * @param <V> the type of members
 */
public final class LexRange<V> {
  private final @Nullable V min;
  private final @Nullable V max;
  private final char minBracket;
  private final char maxBracket;

  private LexRange(char minBracket, @Nullable V min, char maxBracket, @Nullable V max) {
    this.minBracket = minBracket;
    this.min = min;
    this.maxBracket = maxBracket;
    this.max = max;
  }

  /** Returns the members from min to max, both included. */
  public static <V> LexRange<V> between(V min, V max) {
    return new LexRange<>('[', requireNonNull(min, "min"), '[', requireNonNull(max, "max"));
  }

  /** Returns the members from min up. */
  public static <V> LexRange<V> atLeast(V min) {
    return new LexRange<>('[', requireNonNull(min, "min"), '[', null);
  }

  /** Returns the members up to max. */
  public static <V> LexRange<V> atMost(V max) {
    return new LexRange<>('[', null, '[', requireNonNull(max, "max"));
  }

  /** Returns every member. */
  public static <V> LexRange<V> all() {
    return new LexRange<>('[', null, '[', null);
  }

  /** Returns this range without its lower bound itself. */
  public LexRange<V> excludingMin() {
    return new LexRange<>('(', min, maxBracket, max);
  }

  /** Returns this range without its upper bound itself. */
  public LexRange<V> excludingMax() {
    return new LexRange<>(minBracket, min, '(', max);
  }

  Bounds bounds(Codecs<?, V> codecs) {
    return new Bounds(
        "BYLEX",
        min == null
            ? new byte[] {'-'}
            : prefixBound(minBracket, codecs.command("ZRANGE").value(min)),
        max == null
            ? new byte[] {'+'}
            : prefixBound(maxBracket, codecs.command("ZRANGE").value(max)));
  }
}
