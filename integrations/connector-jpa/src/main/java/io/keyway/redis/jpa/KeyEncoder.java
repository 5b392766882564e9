package io.keyway.redis.jpa;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.TemporalAccessor;
import java.util.Calendar;
import java.util.Date;
import java.util.HexFormat;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.stream.IntStream;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.type.BasicType;
import org.hibernate.type.CompositeType;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * Encodes identifiers as text. Equal identifiers must have equal text on every node and in every
 * version, or an invalidation would miss. Java serialization does not ensure that, so a type that
 * is not listed here is not cached.
 */
final class KeyEncoder {
  private static final int MAX_LENGTH = 200;
  private static final HexFormat HEX = HexFormat.of();

  private KeyEncoder() {}

  static @Nullable String encodeId(
      @Nullable String tenant, Object id, Type type, SessionFactoryImplementor factory) {
    return encode(tenant, toColumnValues(id, type, factory));
  }

  private static @Nullable Object toColumnValues(
      @Nullable Object value, Type type, SessionFactoryImplementor factory) {
    if (value == null) {
      return null;
    } else if (type instanceof BasicType<?> basic) {
      return basic.convertToRelationalValue(value);
    } else if (type instanceof CompositeType composite) {
      Object[] values = composite.getPropertyValues(value);
      Type[] types = composite.getSubtypes();
      return IntStream.range(0, types.length)
          .mapToObj(index -> toColumnValues(values[index], types[index], factory))
          .toArray();
    }
    return type.disassemble(value, factory);
  }

  /** Returns null if {@code value} has no canonical text. */
  static @Nullable String encode(@Nullable String tenant, @Nullable Object value) {
    String text = toText(value);
    if (text == null) {
      return null;
    }
    String key = tenant == null ? text : escape(tenant) + "/" + text;
    return key.length() <= MAX_LENGTH ? key : "#" + hash(key.getBytes(UTF_8));
  }

  @SuppressWarnings("JavaUtilDate") // Entities may use these types.
  private static @Nullable String toText(@Nullable Object value) {
    return switch (value) {
      case null -> "~";
      case Long _, Integer _, Short _, Byte _, BigInteger _, UUID _, Boolean _, Double _, Float _ ->
          value.toString();
      case String _, Character _ -> escape(value.toString());
      case BigDecimal number -> number.stripTrailingZeros().toString();
      case Enum<?> constant -> escape(constant.name());
      case byte[] bytes -> HEX.formatHex(bytes);
      case Timestamp timestamp -> timestamp.toInstant().toString();
      case java.sql.Date date -> date.toLocalDate().toString();
      case Date date -> Instant.ofEpochMilli(date.getTime()).toString();
      case Calendar calendar -> calendar.toInstant().toString();
      case OffsetDateTime time -> time.toInstant().toString();
      case ZonedDateTime time -> time.toInstant().toString();
      case TemporalAccessor _, Duration _, Locale _, java.util.Currency _, java.net.URI _ ->
          escape(value.toString());
      case Object[] components -> joinComponents(components);
      default -> null;
    };
  }

  private static @Nullable String joinComponents(Object[] components) {
    var joiner = new StringJoiner(",", "(", ")");
    for (Object component : components) {
      String text = toText(component);
      if (text == null) {
        return null;
      }
      joiner.add(text);
    }
    return joiner.toString();
  }

  private static String escape(String text) {
    var result = new StringBuilder(text.length());
    for (int index = 0; index < text.length(); index++) {
      char character = text.charAt(index);
      if (character < 128
          && (Character.isLetterOrDigit(character) || "-_.:@".indexOf(character) >= 0)) {
        result.append(character);
      } else {
        result.append('%').append(HEX.toHexDigits(character));
      }
    }
    return result.toString();
  }

  /** Returns the SHA-256 digest in hexadecimal. */
  static String hash(byte[] bytes) {
    try {
      return HEX.formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has SHA-256", e);
    }
  }
}
