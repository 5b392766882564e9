package io.keyway.redis.cdi.coordination;

import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.temporal.TemporalAccessor;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Formats values as parts of a key: equal on every node for equal values, and bounded. */
final class KeyText {
  static final String SUPPORTED_TYPES =
      "a primitive or its wrapper, String, BigInteger, BigDecimal, UUID, an enum, a date or time of"
          + " java.time, or a record of these";

  private static final int MAX_LENGTH = 128;
  private static final int PREFIX_LENGTH = 32;
  private static final Set<Class<?>> SCALAR_TYPES =
      Set.of(
          String.class,
          Boolean.class,
          Character.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          BigInteger.class,
          BigDecimal.class,
          UUID.class);

  private KeyText() {}

  static boolean isSupported(Class<?> type) {
    return isSupported(type, new HashSet<>());
  }

  private static boolean isSupported(Class<?> type, Set<Class<?>> visitedRecords) {
    if (type.isRecord()) {
      return !visitedRecords.add(type)
          || Stream.of(type.getRecordComponents())
              .allMatch(component -> isSupported(component.getType(), visitedRecords));
    }
    return type.isPrimitive()
        || Enum.class.isAssignableFrom(type)
        || SCALAR_TYPES.contains(type)
        || (type.getPackageName().equals("java.time")
            && TemporalAccessor.class.isAssignableFrom(type));
  }

  /**
   * Joins values of supported types. Text above {@code MAX_LENGTH} becomes its digest and its
   * start.
   */
  static String format(Stream<? extends @Nullable Object> values) {
    String text = values.map(KeyText::formatValue).collect(Collectors.joining(":"));
    return text.length() <= MAX_LENGTH
        ? text
        : "~#" + computeDigest(text) + text.substring(0, text.offsetByCodePoints(0, PREFIX_LENGTH));
  }

  /** A tilde starts an escape, so that no value imitates a separator, null or a digest. */
  private static String formatValue(@Nullable Object value) {
    return switch (value) {
      case null -> "~null";
      case Record record ->
          "~("
              + format(
                  Stream.of(record.getClass().getRecordComponents())
                      .<@Nullable Object>map(component -> readComponent(record, component)))
              + "~)";
      case Enum<?> constant -> constant.name();
      case BigDecimal number -> number.stripTrailingZeros().toString();
      default -> value.toString().replace("~", "~~").replace(":", "~:");
    };
  }

  private static @Nullable Object readComponent(Record record, RecordComponent component) {
    try {
      Method accessor = component.getAccessor();
      accessor.setAccessible(true);
      return accessor.invoke(record);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(
          "cannot read " + component + " of " + record.getClass(), e);
    }
  }

  /** Digests UTF-16 code units, since a charset would map all unpaired surrogates to one byte. */
  private static String computeDigest(String text) {
    ByteBuffer codeUnits = ByteBuffer.allocate(2 * text.length());
    codeUnits.asCharBuffer().put(text);
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(codeUnits.array()));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
