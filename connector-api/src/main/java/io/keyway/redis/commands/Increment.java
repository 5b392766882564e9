package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.formatFlag;
import static io.keyway.redis.commands.Replies.getElement;

import io.keyway.redis.Reply;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Function;

/**
 * A bounded increment for {@code increx}, as in {@code Increment.by(1).max(100L)}.
 *
 * @param <N> {@code Long} or {@code Double}
 */
public final class Increment<N extends Number> {
  final Clauses clauses;
  private final Function<Reply, N> number;

  private Increment(Clauses clauses, Function<Reply, N> number) {
    this.clauses = clauses;
    this.number = number;
  }

  /** Adds an integer: BYINT. */
  public static Increment<Long> by(long increment) {
    return new Increment<>(Clauses.NONE.with("BYINT", increment), Reply::asLong);
  }

  /** Adds a floating-point number: BYFLOAT. */
  public static Increment<Double> byFloat(double increment) {
    return new Increment<>(Clauses.NONE.with("BYFLOAT", increment), Reply::asDouble);
  }

  /** Changes nothing if the result would be lower than this: LBOUND. */
  public Increment<N> min(N min) {
    return new Increment<>(clauses.with("LBOUND", min), number);
  }

  /** Changes nothing if the result would be higher than this: UBOUND. */
  public Increment<N> max(N max) {
    return new Increment<>(clauses.with("UBOUND", max), number);
  }

  /** Clamps the result to the bound instead of leaving the value unchanged: SATURATE. */
  public Increment<N> saturate() {
    return new Increment<>(clauses.with("SATURATE"), number);
  }

  /** Changes the key's expiry too. */
  public Increment<N> expiry(Expiry expiry) {
    return withExpiry(expiry, false);
  }

  /** Gives the key this time to live unless it has an expiry: ENX. */
  public Increment<N> expiryIfNone(Duration timeToLive) {
    return withExpiry(Expiry.in(timeToLive), true);
  }

  /** Makes the key expire at this time unless it has an expiry: ENX. */
  public Increment<N> expiryIfNone(Instant time) {
    return withExpiry(Expiry.at(time), true);
  }

  private Increment<N> withExpiry(Expiry expiry, boolean ifNone) {
    return new Increment<>(
        clauses.withGroup("expiry", expiry.onTouch).withGroup("ENX", formatFlag(ifNone, "ENX")),
        number);
  }

  Result<N> read(Reply reply) {
    return new Result<>(number.apply(getElement(reply, 0)), number.apply(getElement(reply, 1)));
  }

  /**
   * The result of an increment.
   *
   * @param <N> {@code Long} or {@code Double}
   * @param value the key's value now
   * @param added how much was added; zero if the result would have exceeded a bound
   */
  public record Result<N extends Number>(N value, N added) {}
}
