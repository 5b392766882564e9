package io.keyway.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyway.redis.RedisException.Reason;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One value from the server, with its RESP type. A reply owns its data and stays valid after its
 * connection closes.
 *
 * <p>The {@code as} methods read the RESP2 and the RESP3 shape of a value alike. They throw {@link
 * RedisException} on an error reply and on a type that cannot be read that way.
 */
public final class Reply {
  /** The types of RESP3. RESP2 uses six of them. */
  public enum Type {
    /** A short status, such as {@code OK}. */
    SIMPLE_STRING,
    /** Any bytes. */
    BULK_STRING,
    /** Text with a {@linkplain Reply#format() format}. */
    VERBATIM_STRING,
    /** An error of one line. */
    SIMPLE_ERROR,
    /** An error of any bytes. */
    BULK_ERROR,
    /** A signed 64-bit integer. */
    INTEGER,
    /** A floating-point number. */
    DOUBLE,
    /** True or false. */
    BOOLEAN,
    /** An integer of any size. */
    BIG_NUMBER,
    /** No value. */
    NULL,
    /** An ordered list. */
    ARRAY,
    /** An unordered list. */
    SET,
    /** Keys and values, each of any type. */
    MAP,
    /** A list that the server sent out of band. */
    PUSH
  }

  private static final Reply NULL = new Reply(Type.NULL, null, List.of());
  private static final int FORMAT_LENGTH = "txt".length();

  private final Type type;

  /**
   * A {@code List<Reply>} for aggregates, a {@code Long} for integers and booleans, and otherwise
   * the {@code byte[]} from the wire. A bulk string may be a {@code String} instead.
   */
  private final @Nullable Object content;

  private final List<Reply> attributes;

  private Reply(Type type, @Nullable Object content, List<Reply> attributes) {
    this.type = type;
    this.content = content;
    this.attributes = attributes;
  }

  /** Returns the null reply. */
  public static Reply ofNull() {
    return NULL;
  }

  /** Returns a bulk string. */
  public static Reply of(String text) {
    return new Reply(Type.BULK_STRING, Objects.requireNonNull(text), List.of());
  }

  /** Returns an integer. */
  public static Reply of(long value) {
    return new Reply(Type.INTEGER, value, List.of());
  }

  /** Returns a double. */
  public static Reply of(double value) {
    return of(Type.DOUBLE, Doubles.format(value).getBytes(UTF_8));
  }

  /** Returns a boolean. */
  public static Reply of(boolean value) {
    return new Reply(Type.BOOLEAN, value ? 1L : 0L, List.of());
  }

  /** Returns an array. */
  public static Reply of(List<Reply> elements) {
    return of(Type.ARRAY, elements);
  }

  /**
   * Returns a string, error, double or big number from its bytes on the wire, which it retains
   * without copying. Those of a verbatim string start with its format, as in {@code txt:hello}.
   */
  public static Reply of(Type type, byte[] bytes) {
    boolean valid =
        switch (type) {
          case SIMPLE_STRING, BULK_STRING, SIMPLE_ERROR, BULK_ERROR, DOUBLE, BIG_NUMBER -> true;
          case VERBATIM_STRING -> bytes.length > FORMAT_LENGTH && bytes[FORMAT_LENGTH] == ':';
          default -> false;
        };
    if (!valid) {
      throw new IllegalArgumentException("bytes is not valid content for a reply of type " + type);
    }
    return new Reply(type, bytes, List.of());
  }

  /** Returns an array, set, push or map. The elements of a map are alternating keys and values. */
  public static Reply of(Type type, List<Reply> elements) {
    boolean valid =
        switch (type) {
          case ARRAY, SET, PUSH -> true;
          case MAP -> elements.size() % 2 == 0;
          default -> false;
        };
    if (!valid) {
      throw new IllegalArgumentException(
          "elements is not valid content for a reply of type " + type);
    }
    return new Reply(type, List.copyOf(elements), List.of());
  }

  /** Returns an error, such as {@code Reply.ofError("WRONGTYPE not a list")}. */
  public static Reply ofError(String message) {
    return of(Type.SIMPLE_ERROR, message.getBytes(UTF_8));
  }

  /** Returns this value with the given attributes: alternating keys and values. */
  public Reply withAttributes(List<Reply> keysAndValues) {
    return new Reply(type, content, of(Type.MAP, keysAndValues).asList());
  }

  /** Returns the type that the server sent. */
  public Type type() {
    return type;
  }

  /** Returns whether the server sent no value. */
  public boolean isNull() {
    return type == Type.NULL;
  }

  /** Returns whether the server returned an error. */
  public boolean isError() {
    return type == Type.SIMPLE_ERROR || type == Type.BULK_ERROR;
  }

  /** Returns whether this is an error whose first word is {@code code}, such as "WRONGTYPE". */
  public boolean isError(String code) {
    return isError() && (errorMessage() + ' ').startsWith(code + ' ');
  }

  /** Returns the whole text of an error reply. It can quote the command's arguments. */
  public String errorMessage() {
    if (isError() && content instanceof byte[] bytes) {
      return new String(bytes, UTF_8);
    }
    throw newConversionFailure("an error");
  }

  /** Returns this reply, or throws with reason {@code SERVER_ERROR} if it is an error. */
  public Reply orThrow() {
    if (isError()) {
      throw new RedisException(Reason.SERVER_ERROR, true, errorWithoutArguments());
    }
    return this;
  }

  /**
   * Returns a string or number as text, or null for the null reply.
   *
   * @throws RedisException with reason {@code CODEC} if the bytes are not valid UTF-8
   */
  public @Nullable String asString() {
    if (content instanceof String text) {
      return text;
    }
    byte[] bytes = asBytes();
    return bytes == null ? null : Codec.STRING.decode(bytes);
  }

  /** Returns the bytes of a string or number, or null for the null reply. Do not modify them. */
  public byte @Nullable [] asBytes() {
    if (!isError() && content instanceof byte[] bytes) {
      return type == Type.VERBATIM_STRING
          ? Arrays.copyOfRange(bytes, FORMAT_LENGTH + 1, bytes.length)
          : bytes;
    }
    return switch (type) {
      case NULL -> null;
      case BULK_STRING, INTEGER, BOOLEAN -> String.valueOf(content).getBytes(UTF_8);
      default -> throw newConversionFailure("a string");
    };
  }

  /** Returns an integer, a boolean as 1 or 0, or a string that holds an integer. */
  public long asLong() {
    if (content instanceof Long number) {
      return number;
    }
    try {
      return Long.parseLong(requireText("a long"));
    } catch (NumberFormatException e) {
      // Not kept as the cause: its message quotes the stored value.
      throw newConversionFailure("a long");
    }
  }

  /** Returns a number, or a string that holds one; {@code inf} and {@code nan} included. */
  public double asDouble() {
    try {
      return Doubles.parse(requireText("a double"));
    } catch (NumberFormatException e) {
      throw newConversionFailure("a double");
    }
  }

  /** Returns an integer of any size. */
  public BigInteger asBigInteger() {
    try {
      return new BigInteger(requireText("a big integer"));
    } catch (NumberFormatException e) {
      throw newConversionFailure("a big integer");
    }
  }

  /** Returns a boolean, or whether an integer is other than 0. */
  public boolean asBoolean() {
    return asLong() != 0;
  }

  /** Returns the elements of an array, set or push. A map gives alternating keys and values. */
  @SuppressWarnings("unchecked")
  public List<Reply> asList() {
    if (content instanceof List<?> elements) {
      return (List<Reply>) elements;
    }
    throw newConversionFailure("a list");
  }

  /** Returns a map, or an array of alternating keys and values, in the server's order. */
  public Map<Reply, Reply> asMap() {
    List<Reply> keysAndValues = asList();
    if (keysAndValues.size() % 2 != 0) {
      throw newConversionFailure("a map");
    }
    return toMap(keysAndValues);
  }

  /** Returns the format of a verbatim string, such as {@code txt}. */
  public String format() {
    if (type == Type.VERBATIM_STRING && content instanceof byte[] bytes) {
      return new String(bytes, 0, FORMAT_LENGTH, UTF_8);
    }
    throw newConversionFailure("a verbatim string");
  }

  /** Returns the attributes that the server attached to this value; usually none. */
  public Map<Reply, Reply> attributes() {
    return toMap(attributes);
  }

  private static Map<Reply, Reply> toMap(List<Reply> keysAndValues) {
    Map<Reply, Reply> map = new LinkedHashMap<>();
    for (int i = 0; i < keysAndValues.size(); i += 2) {
      map.put(keysAndValues.get(i), keysAndValues.get(i + 1));
    }
    return Collections.unmodifiableMap(map);
  }

  private String requireText(String expectedType) {
    if (content instanceof String text) {
      return text;
    }
    byte[] bytes = content instanceof List ? null : asBytes();
    if (bytes == null) {
      throw newConversionFailure(expectedType);
    }
    // Invalid UTF-8 fails in the caller's number parser, as any other non-numeric value does.
    return new String(bytes, UTF_8);
  }

  private RedisException newConversionFailure(String expectedType) {
    orThrow();
    return new RedisException(
        Reason.UNEXPECTED_REPLY, true, "cannot read the reply " + this + " as " + expectedType);
  }

  /** The server quotes an unknown command's arguments, and those may be passwords or values. */
  private String errorWithoutArguments() {
    String message = errorMessage();
    int arguments = message.indexOf(", with args beginning with");
    return arguments < 0 ? message : message.substring(0, arguments);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Reply that
        && type == that.type
        && Objects.deepEquals(wireContent(), that.wireContent())
        && attributes.equals(that.attributes);
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(new @Nullable Object[] {type, wireContent()});
  }

  private @Nullable Object wireContent() {
    return content instanceof String ? asBytes() : content;
  }

  /** Returns the type and size, never a stored value. */
  @Override
  public String toString() {
    if (isError()) {
      return type + "(" + errorWithoutArguments() + ")";
    } else if (wireContent() instanceof byte[] bytes) {
      return type + "(" + bytes.length + " bytes)";
    } else if (content instanceof List<?> elements) {
      return type + "(" + elements.size() + " elements)";
    }
    return type.toString();
  }
}
