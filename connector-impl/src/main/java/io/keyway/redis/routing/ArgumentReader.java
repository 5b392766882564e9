package io.keyway.redis.routing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.keyway.redis.Command;
import java.util.Locale;

/** Reads a command's arguments as the server does. A missing or malformed one is no error here. */
public final class ArgumentReader {
  /** Longer than any keyword or number, so that a large value is never copied to be compared. */
  private static final int MAX_KEYWORD_LENGTH = 64;

  private ArgumentReader() {}

  /** Returns an argument in upper case, up to any NUL, where the server's comparison stops too. */
  public static String readKeyword(Command<?> command, int index) {
    if (index < 0 || index >= command.size()) {
      return "";
    }
    byte[] bytes = command.argument(index);
    int end = 0;
    while (end < Math.min(bytes.length, MAX_KEYWORD_LENGTH) && bytes[end] != 0) {
      end++;
    }
    return new String(bytes, 0, end, ISO_8859_1).toUpperCase(Locale.ROOT);
  }

  /** Returns an argument as a number, or -1 if it is none, which the server will refuse. */
  static double readNumber(Command<?> command, int index) {
    try {
      return Double.parseDouble(readKeyword(command, index));
    } catch (NumberFormatException e) {
      return -1;
    }
  }

  /**
   * Returns the index of BLOCK or STREAMS among the options of XREAD or XREADGROUP, or -1. A group,
   * consumer or stream that happens to have such a name does not count.
   */
  static int findStreamOption(Command<?> command, String option) {
    int found = -1;
    for (int i = 1; i < command.size(); i++) {
      String word = readKeyword(command, i);
      found = word.equals(option) ? i : found;
      if (word.equals("STREAMS")) {
        break;
      }
      i += word.equals("GROUP") ? 2 : 0;
    }
    return found;
  }
}
