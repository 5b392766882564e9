package io.keyway.redis.cdi;

import jakarta.json.stream.JsonParser;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Summarizes one position of a JSON document, to compare stored JSON with the JSON of the object
 * that was decoded from it. All elements of an array share one summary, since a set changes their
 * order.
 */
final class JsonSummary {
  private final Map<String, JsonSummary> properties = new HashMap<>();
  private final Set<BigDecimal> numbers = new HashSet<>();
  private int nonNullCount;

  /** Counts 0, false and the character U+0000: what a primitive field has if it was never set. */
  private int zeroCount;

  private boolean hasInfinity;

  static JsonSummary parse(JsonParser parser) {
    try (parser) {
      var summary = new JsonSummary();
      summary.addValue(parser, parser.next());
      return summary;
    }
  }

  private void addValue(JsonParser parser, JsonParser.Event event) {
    nonNullCount += event == JsonParser.Event.VALUE_NULL ? 0 : 1;
    switch (event) {
      case START_OBJECT -> {
        while (parser.next() == JsonParser.Event.KEY_NAME) {
          getProperty(parser.getString()).addValue(parser, parser.next());
        }
      }
      case START_ARRAY -> {
        for (var next = parser.next(); next != JsonParser.Event.END_ARRAY; next = parser.next()) {
          addValue(parser, next);
        }
      }
      case VALUE_NUMBER -> {
        BigDecimal number = parser.getBigDecimal().stripTrailingZeros();
        numbers.add(number);
        zeroCount += number.signum() == 0 ? 1 : 0;
      }
      case VALUE_STRING -> {
        String text = parser.getString();
        zeroCount += text.equals("\0") ? 1 : 0;
        hasInfinity |= text.endsWith("Infinity") || text.endsWith("_INFINITY");
      }
      case VALUE_FALSE -> zeroCount++;
      default -> {}
    }
  }

  private JsonSummary getProperty(String name) {
    return properties.computeIfAbsent(name, _ -> new JsonSummary());
  }

  /**
   * Describes how decoding misread this stored JSON, or returns null. A property may be added if it
   * can be null or has an initializer, or removed; both at once are taken as a rename.
   *
   * @param decoded the summary of the decoded object, with its null properties
   */
  @Nullable String findMisreading(JsonSummary decoded, String name, TypeShape shape) {
    if (numbers.stream().anyMatch(decoded::isNarrowed)) {
      return "the stored number is out of range for " + describeProperty(name, shape);
    }
    if (decoded.nonNullCount > nonNullCount && decoded.zeroCount > zeroCount) {
      return "it has no value for "
          + describeProperty(name, shape)
          + ", which would be 0 or false. Give an added field a wrapper type or an initializer";
    }
    if (nonNullCount > zeroCount
        && decoded.nonNullCount == decoded.zeroCount
        && shape.hasOnlyGetter(name)) {
      return describeProperty(name, shape) + " has no setter, so its stored value would be lost";
    }
    boolean hasUnknownProperty =
        properties.entrySet().stream()
            .anyMatch(entry ->
                entry.getValue().nonNullCount > 0
                    && !decoded.properties.containsKey(entry.getKey()));
    for (var entry : decoded.properties.entrySet()) {
      String property = entry.getKey();
      JsonSummary stored = properties.get(property);
      if (shape.isComputed(property)) {
        continue;
      }
      if (stored == null && hasUnknownProperty) {
        return "it has an unknown property and lacks "
            + describeProperty(property, shape)
            + ", as after a rename. Keep the stored name with @JsonbProperty";
      }
      // The initializer of an added property may create an object with zeros in it.
      if (stored != null || entry.getValue().properties.isEmpty()) {
        String misreading =
            (stored == null ? new JsonSummary() : stored)
                .findMisreading(entry.getValue(), property, shape);
        if (misreading != null) {
          return misreading;
        }
      }
    }
    return null;
  }

  /** Returns whether {@code stored} was decoded as by a cast. Rounding to a float is accepted. */
  private boolean isNarrowed(BigDecimal stored) {
    if (numbers.contains(stored)) {
      return false;
    }
    // The shortest decimal forms of the nearest double and float.
    if (Float.isFinite(stored.floatValue())
        && stored.floatValue() != 0
        && Stream.of(Double.toString(stored.doubleValue()), Float.toString(stored.floatValue()))
            .map(text -> new BigDecimal(text).stripTrailingZeros())
            .anyMatch(rounded -> rounded.scale() > 0 && numbers.contains(rounded))) {
      return false;
    }
    return hasInfinity
        || LongStream.of(
                stored.longValue(), stored.intValue(), stored.shortValue(), stored.byteValue())
            .mapToObj(narrowed -> BigDecimal.valueOf(narrowed).stripTrailingZeros())
            .anyMatch(numbers::contains);
  }

  /** A name that is not a field's may be a map's key, which is stored data. */
  private static String describeProperty(String name, TypeShape shape) {
    return shape.hasField(name) ? "the field " + name : "a property";
  }
}
