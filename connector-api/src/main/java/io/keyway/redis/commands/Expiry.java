package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.requirePositive;
import static io.keyway.redis.commands.ArgumentFormat.toEpochMillis;
import static io.keyway.redis.commands.ArgumentFormat.toMillis;
import static io.keyway.redis.commands.ArgumentFormat.toStrings;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The expiry option of a command that reads or writes keys or fields. */
public final class Expiry {
  /** Keeps the expiry: KEEPTTL. */
  public static final Expiry KEEP = new Expiry(List.of("KEEPTTL"), List.of());

  /** Removes any expiry: PERSIST. */
  public static final Expiry NONE = new Expiry(List.of(), List.of("PERSIST"));

  /** For SET and similar commands, which remove the expiry by default. */
  final List<String> onReplace;

  /** For GETEX and similar commands, which keep the expiry by default. */
  final List<String> onTouch;

  private Expiry(List<String> onReplace, List<String> onTouch) {
    this.onReplace = onReplace;
    this.onTouch = onTouch;
  }

  /** Expires after a positive time: EX or PX. */
  public static Expiry in(Duration timeToLive) {
    List<String> words = toStrings("PX", requirePositive(toMillis(timeToLive), "timeToLive"));
    return new Expiry(words, words);
  }

  /** Expires at a time on the server's clock, or at once if that has passed: EXAT or PXAT. */
  public static Expiry at(Instant time) {
    List<String> words = toStrings("PXAT", toEpochMillis(time));
    return new Expiry(words, words);
  }
}
