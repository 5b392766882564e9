package io.keyway.redis.cdi;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisException;
import jakarta.json.Json;
import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import jakarta.json.bind.JsonbConfig;
import jakarta.json.bind.JsonbException;
import jakarta.json.stream.JsonParserFactory;
import java.io.StringReader;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Stores objects as UTF-8 JSON, through the server's JSON-B. Creating one is slow and using it is
 * thread-safe, so keep it in a constant.
 *
 * <pre>{@code
 * static final Codec<Order> ORDER = JsonCodec.of(Order.class);
 *
 * redis.with(ORDER).set("order:17", order);
 * }</pre>
 *
 * <p>It refuses to write a value that would not come back equal, field by field, and to read JSON
 * that would give a wrong number or lose a renamed field.
 *
 * @param <T> the decoded type
 */
public final class JsonCodec<T> implements Codec<T> {
  private final Type type;

  // Never shared through a static field: a Jsonb caches every class that it has mapped, and would
  // retain an undeployed application's class loader.
  private final Jsonb jsonb;

  /** The default mapping with null properties, or null if the mapping is the caller's. */
  private final @Nullable Jsonb nullWritingJsonb;

  private final JsonParserFactory parsers = Json.createParserFactory(Map.of());
  private final RoundTripVerifier verifier = new RoundTripVerifier();
  private final TypeShape shape;
  private final Codec<T> cacheCodec;

  private JsonCodec(Type type, Jsonb jsonb, @Nullable Jsonb nullWritingJsonb) {
    this.type = Objects.requireNonNull(type, "type");
    this.jsonb = Objects.requireNonNull(jsonb, "jsonb");
    this.nullWritingJsonb = nullWritingJsonb;
    this.shape = new TypeShape(type);
    // The fingerprint does not cover the configuration of a caller's Jsonb.
    this.cacheCodec =
        new FingerprintCodec<>(
            this,
            nullWritingJsonb == null ? this::decode : bytes -> parse(toText(bytes)),
            shape.computeFingerprint());
  }

  /** Returns a codec for a class or record, with JSON-B's default mapping. */
  public static <T> JsonCodec<T> of(Class<T> type) {
    return of((Type) type);
  }

  /** Returns a codec for a generic type, such as {@code List<Order>}. It must be {@code T}. */
  public static <T> JsonCodec<T> of(Type type) {
    return new JsonCodec<>(type, JsonbBuilder.create(), createNullWritingJsonb());
  }

  /** Returns the JSON half of a {@link MessageCodec}. */
  static <T> JsonCodec<T> forMessages(Type type) {
    return new JsonCodec<>(type, createNullWritingJsonb(), null);
  }

  private static Jsonb createNullWritingJsonb() {
    return JsonbBuilder.create(new JsonbConfig().withNullValues(true));
  }

  /** As {@link #of(Class)}, with the caller's own {@code Jsonb}, which the caller closes. */
  public static <T> JsonCodec<T> of(Class<T> type, Jsonb jsonb) {
    return new JsonCodec<>(type, jsonb, null);
  }

  /** As {@link #of(Type)}, with the caller's own {@code Jsonb}, which the caller closes. */
  public static <T> JsonCodec<T> of(Type type, Jsonb jsonb) {
    return new JsonCodec<>(type, jsonb, null);
  }

  /**
   * {@inheritDoc}
   *
   * @throws JsonbException if the value would not come back equal, with the reason
   */
  @Override
  public byte[] encode(T value) {
    RoundTripVerifier.Inspection inspection;
    try {
      inspection = verifier.inspect(Objects.requireNonNull(value, "value"));
    } catch (JsonbException e) {
      throw new JsonbException(describeRefusal(String.valueOf(e.getMessage())));
    }
    String json;
    try {
      json = toJson(jsonb, value);
    } catch (RuntimeException e) {
      throw redactFailure(describeRefusal("JSON-B cannot write it"), e);
    }
    if (inspection.needsRoundTrip()) {
      String difference = inspection.compare(value, readBack(json));
      if (difference != null) {
        throw new JsonbException(describeRefusal(difference));
      }
    }
    try {
      return Codec.STRING.encode(json);
    } catch (RedisException _) {
      throw new JsonbException(describeRefusal("a string has an unpaired surrogate"));
    }
  }

  /** Given the declared type, Yasson omits the alias and the fields of a subtype at the root. */
  private String toJson(Jsonb writer, T value) {
    return shape.hasSubtypes() ? writer.toJson(value) : writer.toJson(value, type);
  }

  private @Nullable Object readBack(String json) {
    try {
      return jsonb.fromJson(json, type);
    } catch (RuntimeException e) {
      throw redactFailure(
          describeRefusal(
              "JSON-B cannot read it back. Each class must be public and concrete, with a no-argument"
                  + " constructor or a @JsonbCreator; a record with several constructors needs a"
                  + " @JsonbCreator"),
          e);
    }
  }

  private String describeRefusal(String reason) {
    return "cannot store the value as JSON for " + type.getTypeName() + ": " + reason;
  }

  /**
   * {@inheritDoc}
   *
   * @throws JsonbException if the bytes are not JSON of this type, or are JSON's {@code null}
   */
  @Override
  public T decode(byte[] bytes) {
    String json = toText(bytes);
    T value = parse(json);
    String misreading;
    try {
      misreading = findMisreading(json, value);
    } catch (RuntimeException | StackOverflowError e) {
      throw redactFailure(describeReadFailure(), e);
    }
    if (misreading != null) {
      throw new JsonbException(describeReadFailure() + ": " + misreading);
    }
    return value;
  }

  /** JSON-B narrows numbers and skips properties silently, which only encoding again reveals. */
  private @Nullable String findMisreading(String stored, T value) {
    String decoded;
    try {
      decoded = toJson(jsonb, value);
      if (decoded.equals(stored)) {
        return null;
      }
      if (nullWritingJsonb != null) {
        decoded = toJson(nullWritingJsonb, value);
      }
    } catch (JsonbException e) {
      if (findRootCause(e) instanceof NullPointerException) {
        return null; // A getter needs a transient field, which is null after decoding.
      }
      throw e;
    }
    return summarize(stored).findMisreading(summarize(decoded), "", shape);
  }

  private JsonSummary summarize(String json) {
    return JsonSummary.parse(parsers.createParser(new StringReader(json)));
  }

  private String toText(byte[] bytes) {
    try {
      return Codec.STRING.decode(bytes).stripTrailing();
    } catch (RedisException _) {
      throw new JsonbException(describeReadFailure() + ": it is not UTF-8");
    }
  }

  private T parse(String json) {
    T value;
    try {
      value = jsonb.fromJson(json, type);
    } catch (RuntimeException | StackOverflowError e) {
      throw redactFailure(describeReadFailure(), e);
    }
    if (value == null) {
      throw new JsonbException("the stored JSON is null, not a " + type.getTypeName());
    }
    return value;
  }

  private String describeReadFailure() {
    return "cannot read the stored value as JSON for " + type.getTypeName();
  }

  /** Keeps the root cause's type and stack trace, but no message, which could quote the value. */
  private static JsonbException redactFailure(String message, Throwable failure) {
    Throwable root = findRootCause(failure);
    var redacted = new JsonbException(message + " (" + root.getClass().getSimpleName() + ")");
    redacted.setStackTrace(root.getStackTrace());
    return redacted;
  }

  private static Throwable findRootCause(Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    return root;
  }

  /** Returns a codec that also refuses to read what was written for other fields of the type. */
  @Override
  public Codec<T> forCache() {
    return cacheCodec;
  }

  @Override
  public String toString() {
    return "JsonCodec(" + type.getTypeName() + ")";
  }
}
