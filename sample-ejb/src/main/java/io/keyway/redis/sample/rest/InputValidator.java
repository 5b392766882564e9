package io.keyway.redis.sample.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyway.redis.sample.RequestRejectedException;
import java.math.BigDecimal;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Validates request input, and rejects it with a message that names the field. */
final class InputValidator {
  private static final Pattern ID = Pattern.compile("[A-Za-z0-9_-]{1,64}");

  private InputValidator() {}

  /** Returns a field of a body, both of which must be there. */
  static <B, T> T requireField(String name, @Nullable B body, Function<B, @Nullable T> accessor) {
    T value = body == null ? null : accessor.apply(body);
    if (value == null) {
      throw createInvalidException(
          "The body must be a JSON object with the field \"%s\".".formatted(name));
    }
    return value;
  }

  /** Returns a validated id that the browser generated. */
  static String requireId(String name, String id) {
    if (!ID.matcher(id).matches()) {
      throw createInvalidException(
          "A %s id is 1 to 64 letters, digits, hyphens or underscores.".formatted(name));
    }
    return id;
  }

  /** Returns what a visitor typed, without the spaces around it. */
  static String requireText(String name, String input, int maxLength) {
    String text = input.strip();
    if (text.isEmpty() || text.length() > maxLength) {
      throw createInvalidException(
          "The %s must have 1 to %s characters.".formatted(name, maxLength));
    }
    // JSON can spell half of a surrogate pair, which UTF-8 cannot store.
    if (!UTF_8.newEncoder().canEncode(text)) {
      throw createInvalidException("The %s is not valid text.".formatted(name));
    }
    return text;
  }

  /** Bodies hold numbers as BigDecimal: given an int to fill, JSON-B would read 1.5 as 1. */
  static int requireInteger(String name, BigDecimal number) {
    try {
      return number.intValueExact();
    } catch (ArithmeticException e) {
      throw createInvalidException("The %s must be a small whole number.".formatted(name));
    }
  }

  static RequestRejectedException createInvalidException(String message) {
    return new RequestRejectedException(RequestRejectedException.Kind.INVALID, message);
  }
}
