package io.keyway.redis.toolkit.internal.expiry;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.keyway.redis.Script;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The header that holds the expiry time of a lock or a claim, as {@code expiry.lua} defines it. */
public final class ExpiryFormat {
  /** Enough for any header. */
  static final int MAX_HEADER_BYTES = 17;

  private static final Pattern HEADER = Pattern.compile("@(\\d+) ");
  private static final String FUNCTIONS = "/io/keyway/redis/toolkit/internal/expiry/expiry.lua";

  private ExpiryFormat() {}

  /** Returns the script in a resource of {@code baseClass}, preceded by {@code expiry.lua}. */
  public static Script loadScript(Class<?> baseClass, String name) {
    return Script.fromResource(baseClass, FUNCTIONS, name);
  }

  /** Returns the expiry time in a value's first {@link #MAX_HEADER_BYTES}, if it has a header. */
  static OptionalLong parseExpiryMillis(byte[] valuePrefix) {
    Matcher header = HEADER.matcher(new String(valuePrefix, ISO_8859_1));
    return header.lookingAt()
        ? OptionalLong.of(Long.parseLong(header.group(1)))
        : OptionalLong.empty();
  }
}
