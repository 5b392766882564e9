package io.keyway.redis.sample.recipes;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Redis;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Sells a few items to concurrent buyers, with a limit per buyer. The caller gives each purchase an
 * id of its own, which makes both buying and giving back safe to repeat after an unknown outcome.
 *
 * <p>A sale is one hash, so its stock and its purchases expire together.
 */
@Dependent
public class FlashSale {
  /** How an attempt to buy ended. */
  public enum Outcome {
    /** The purchase holds an item, from this attempt or an earlier one. */
    BOUGHT,
    SOLD_OUT,
    LIMIT_REACHED,
    /** The purchase was given back, or its id is another buyer's. */
    ID_SPENT,
    CLOSED
  }

  /** A sale as one buyer sees it. */
  public record Status(long items, long left, long perBuyer, long yours) {}

  private static final Script OPEN = Script.fromResource(FlashSale.class, "sale-open.lua");
  private static final Script BUY = Script.fromResource(FlashSale.class, "sale-buy.lua");
  private static final Script GIVE_BACK =
      Script.fromResource(FlashSale.class, "sale-give-back.lua");

  private final Redis redis;

  @Inject
  public FlashSale(Redis redis) {
    this.redis = redis;
  }

  /** Opens the sale, or returns false if it is running. So every server can call this at start. */
  public boolean open(String sale, int items, int perBuyer, Duration length) {
    if (items < 1 || perBuyer < 1 || length.toMillis() < 1) {
      throw new IllegalArgumentException("A sale's items, limit and length must be positive.");
    }
    List<String> arguments =
        List.of(Long.toString(items), Long.toString(perBuyer), Long.toString(length.toMillis()));
    return redis.eval(OPEN, List.of(key(sale)), arguments).asLong() == 1;
  }

  /** Ends the sale early, and forgets its purchases. */
  public void close(String sale) {
    redis.unlink(List.of(key(sale)));
  }

  /** Buys one item. */
  public Outcome buy(String sale, String buyer, String purchase) {
    Reply outcome = redis.eval(BUY, List.of(key(sale)), List.of(buyer, purchase));
    return Outcome.valueOf(requireNonNull(outcome.asString()));
  }

  /**
   * Puts the purchase's item on sale again, as when a payment fails. Only the call that did so
   * returns true. The id is spent either way, so a purchase still on its way will buy nothing.
   */
  public boolean giveBack(String sale, String purchase) {
    return redis.eval(GIVE_BACK, List.of(key(sale)), List.of(purchase)).asLong() == 1;
  }

  /** Returns the sale, unless it is closed. */
  public Optional<Status> status(String sale, String buyer) {
    List<Long> counts =
        redis.hmget(key(sale), List.of("items", "left", "per-buyer", "buyer:" + buyer)).stream()
            .map(count -> count == null ? 0 : Long.parseLong(count))
            .toList();
    return counts.get(0) == 0
        ? Optional.empty()
        : Optional.of(new Status(counts.get(0), counts.get(1), counts.get(2), counts.get(3)));
  }

  private static String key(String sale) {
    return "shop:sale:" + sale;
  }
}
