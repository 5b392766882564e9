package io.keyway.redis.jcache.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.keyway.redis.Codec;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Date;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a key's state as canonical text. Unlike Java serialization, the text does not depend on
 * object identity, on a collection's class, capacity or hash order, or on a serialVersionUID. This
 * is a stored format.
 */
public final class KeyEncoder {
  /** A longer text is replaced by its digest. */
  private static final int MAX_TEXT_LENGTH = 200;

  private static final int MAX_DEPTH = 64;
  private static final int MAX_OBJECT_COUNT = 1_000_000;
  private static final Set<String> DATE_CLASSES =
      Set.of("java.util.Date", "java.sql.Date", "java.sql.Time");
  private static final Set<String> SERIALIZATION_PROXIES =
      Set.of("java.util.CollSer", "java.util.EnumSet$SerializationProxy", "java.time.Ser");

  private final Codec<Object> serialization;

  /** Empty for a class whose state is available only through its serialized form. */
  private final Map<Class<?>, Optional<KeyFields>> fieldsByClass = new ConcurrentHashMap<>();

  public KeyEncoder(Codec<Object> serialization) {
    this.serialization = serialization;
  }

  /** Throws {@link IllegalArgumentException} if {@code key} is not serializable or is too large. */
  public String encode(Object key) {
    String text = new Traversal().encode(key);
    return text.length() <= MAX_TEXT_LENGTH ? text : "#" + computeDigest(text.getBytes(UTF_8));
  }

  /** Returns the String, Integer or Long that {@code text} spells literally, or else null. */
  public static @Nullable Object decodeLiteral(String text) {
    char first = text.charAt(0);
    int lastIndex = text.length() - 1;
    if (first == '"') {
      return text.indexOf('\\') < 0 ? text.substring(1, lastIndex) : null;
    }
    if (first != '-' && (first < '0' || first > '9')) {
      return null;
    }
    if (text.charAt(lastIndex) == 'L') {
      return Long.parseLong(text, 0, lastIndex, 10);
    }
    return Integer.valueOf(text);
  }

  private static String computeDigest(byte[] bytes) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Escapes surrogates too, since UTF-8 cannot encode an unpaired one. */
  private static String quote(String text) {
    StringBuilder escaped = null;
    int startIndex = 0;
    for (int i = 0; i < text.length(); i++) {
      char character = text.charAt(i);
      if (character == '"' || character == '\\' || Character.isSurrogate(character)) {
        escaped = escaped == null ? new StringBuilder() : escaped;
        escaped
            .append(text, startIndex, i)
            .append("\\u")
            .append(HexFormat.of().toHexDigits(character));
        startIndex = i + 1;
      }
    }
    return '"' + (escaped == null ? text : escaped + text.substring(startIndex)) + '"';
  }

  /** Returns whether two instances are equal exactly if their {@code toString()} results are. */
  private static boolean hasCanonicalString(Object value) {
    String packageName = value.getClass().getPackageName();
    return value instanceof Character
        || value instanceof UUID
        || packageName.equals("java.time")
        || (value instanceof Number
            && (packageName.equals("java.lang") || packageName.equals("java.math")));
  }

  /** The state of one {@link KeyEncoder#encode} call. */
  private final class Traversal {
    private @Nullable IdentityHashMap<Object, Integer> depthByAncestor;
    private int objectCount;

    /** False below a class whose own {@code equals} may read any field of a nested object. */
    private boolean omitsIgnoredFields = true;

    @SuppressWarnings("JavaUtilDate")
    String encode(@Nullable Object value) {
      return switch (value) {
        case null -> "null";
        case String text -> quote(text);
        case Integer _, Boolean _ -> value.toString();
        case Long number -> number + "L";
        case Enum<?> constant -> constant.getDeclaringClass().getName() + "#" + constant.name();
        case Class<?> type -> "Class:" + quote(type.getName());
        case byte[] bytes -> "bytes:" + Base64.getEncoder().encodeToString(bytes);
        // A java.sql.Date or Time equals the Date of the same instant. A Timestamp does not.
        case Date date when DATE_CLASSES.contains(date.getClass().getName()) ->
            "Date:" + date.getTime();
        case Object _ when hasCanonicalString(value) ->
            value.getClass().getSimpleName() + ":" + quote(value.toString());
        default -> encodeNode(value);
      };
    }

    private String encodeNode(Object value) {
      if (depthByAncestor == null) {
        depthByAncestor = new IdentityHashMap<>(4);
      }
      IdentityHashMap<Object, Integer> ancestors = depthByAncestor;
      Integer ancestorDepth = ancestors.putIfAbsent(value, ancestors.size());
      if (ancestorDepth != null) {
        return "^" + ancestorDepth;
      }
      if (ancestors.size() > MAX_DEPTH || ++objectCount > MAX_OBJECT_COUNT) {
        throw new IllegalArgumentException(
            "a key's object graph exceeds depth %d or %d objects"
                .formatted(MAX_DEPTH, MAX_OBJECT_COUNT));
      }
      String text = encodeComposite(value);
      ancestors.remove(value);
      return text;
    }

    private String encodeComposite(Object value) {
      return switch (value) {
        case DefaultCacheKey key -> join("(", Arrays.stream(key.arguments).map(this::encode), ")");
        case List<?> list -> join("[", list.stream().map(this::encode), "]");
        case Set<?> set -> join("Set[", set.stream().map(this::encode).sorted(), "]");
        case Map<?, ?> map ->
            join(
                "Map[",
                map.entrySet().stream()
                    .map(entry -> encode(entry.getKey()) + "=" + encode(entry.getValue()))
                    .sorted(),
                "]");
        case Object array when array.getClass().isArray() ->
            join(
                array instanceof Object[] ? "Array[" : array.getClass().componentType() + "[",
                IntStream.range(0, Array.getLength(array))
                    .mapToObj(index -> encode(Array.get(array, index))),
                "]");
        case Serializable _ -> encodeObject(value);
        default ->
            throw new IllegalArgumentException(
                "a key must be Serializable, but " + value.getClass().getName() + " is not");
      };
    }

    private static String join(String prefix, Stream<String> elements, String suffix) {
      return elements.collect(joining(",", prefix, suffix));
    }

    private String encodeObject(Object value) {
      var _ = value.hashCode(); // Initializes a field that caches the hash code.
      Class<?> type = value.getClass();
      KeyFields fields = fieldsByClass.computeIfAbsent(type, KeyFields::find).orElse(null);
      boolean omitsOwnFields = omitsIgnoredFields;
      omitsIgnoredFields &= fields != null && fields.hasImplicitEquals;
      try {
        if (fields == null) {
          return type.getName() + ":" + computeDigest(serialize(value));
        }
        List<String> elements = new ArrayList<>();
        for (Field field : fields.select(value, omitsOwnFields)) {
          // A subclass may declare a field of the same name.
          Class<?> owner = field.getDeclaringClass();
          String qualifier = owner.equals(type) ? "" : owner.getName() + ".";
          elements.add(qualifier + field.getName() + "=" + encode(field.get(value)));
        }
        return join(type.getName() + "(", elements.stream(), ")");
      } catch (IOException | IllegalAccessException e) {
        throw new IllegalArgumentException("cannot encode a key of " + type.getName(), e);
      } finally {
        omitsIgnoredFields = omitsOwnFields;
      }
    }

    private byte[] serialize(Object value) throws IOException {
      var buffer = new ByteArrayOutputStream();
      try (var output = new CanonicalOutputStream(buffer)) {
        output.writeObject(value);
      }
      return buffer.toByteArray();
    }

    /** Serializes one object, with the canonical text of each object that it references. */
    private final class CanonicalOutputStream extends ObjectOutputStream {
      /** Equal texts must be one instance, since the stream writes a repetition as a handle. */
      private final Map<String, String> internedTexts = new HashMap<>();

      private boolean isRootWritten;

      CanonicalOutputStream(ByteArrayOutputStream buffer) throws IOException {
        super(buffer);
        enableReplaceObject(true);
      }

      @Override
      protected Object replaceObject(Object object) {
        if (!isRootWritten) {
          isRootWritten = true;
          return object;
        }
        // The stream has called writeReplace already. A round trip restores the original value.
        boolean isProxy = SERIALIZATION_PROXIES.contains(object.getClass().getName());
        String text = encode(isProxy ? serialization.decode(serialization.encode(object)) : object);
        return internedTexts.computeIfAbsent(text, _ -> text);
      }

      @Override
      protected void writeClassDescriptor(ObjectStreamClass descriptor) throws IOException {
        writeUTF(descriptor.getName());
      }
    }
  }
}
