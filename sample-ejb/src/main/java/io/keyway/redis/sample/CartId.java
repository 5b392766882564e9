package io.keyway.redis.sample;

import java.util.regex.Pattern;

/** The name that a browser chose for its cart. It becomes part of a key, so it is checked. */
public record CartId(String value) {
  private static final Pattern VALID = Pattern.compile("[A-Za-z0-9_-]{1,64}");

  public CartId {
    if (!VALID.matcher(value).matches()) {
      throw new RequestRejectedException(
          RequestRejectedException.Kind.INVALID,
          "A cart id is 1 to 64 letters, digits, hyphens or underscores.");
    }
  }
}
