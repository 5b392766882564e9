package io.keyway.redis.commands;

import static io.keyway.redis.commands.Replies.getElement;
import static io.keyway.redis.commands.Replies.readText;

import io.keyway.redis.Reply;
import java.util.List;
import java.util.function.Function;

/**
 * One page of a scan. It may be empty without being the last, and may repeat earlier elements.
 *
 * @param <T> the type of elements
 * @param cursor what to pass for the next page; opaque, and not always a number
 * @param elements the elements of this page
 */
public record ScanPage<T>(String cursor, List<T> elements) {
  /** The cursor that starts a scan. */
  public static final String START = "0";

  static <T> Function<Reply, ScanPage<T>> reader(Function<Reply, List<T>> elements) {
    return reply ->
        new ScanPage<>(readText(getElement(reply, 0)), elements.apply(getElement(reply, 1)));
  }

  /** Returns whether the scan is complete. */
  public boolean isLast() {
    return cursor.equals(START);
  }

  /** Omits the stored elements. */
  @Override
  public String toString() {
    return "ScanPage[cursor=" + cursor + ", " + elements.size() + " elements]";
  }
}
