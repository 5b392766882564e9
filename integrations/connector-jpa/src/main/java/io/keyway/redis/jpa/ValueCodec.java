package io.keyway.redis.jpa;

import io.keyway.redis.Codec;
import io.keyway.redis.jpa.HibernateClasses.Holder;
import io.keyway.redis.serialization.SerializationCodec;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A compact encoding of Hibernate's disassembled state: a tag byte, and then the value. Other types
 * go through the filtered {@link SerializationCodec}. Changing the tags needs a new {@link
 * MappingFingerprint#FORMAT_VERSION}.
 */
final class ValueCodec {
  private static final int MAX_DEPTH = 32;

  /** The column types of a native query's cached result. The exclusions are known gadgets. */
  private static final String HIBERNATE_CLASSES =
      """
      !org.hibernate.type.ComponentType; !org.hibernate.type.EmbeddedComponentType;
      org.hibernate.type.**; org.hibernate.sql.results.jdbc.internal.CachedJdbcValuesMetadata;
      !org.hibernate.engine.**; !org.hibernate.property.**; !org.hibernate.tuple.**
      """;

  private static final int NULL = 0;
  private static final int SERIALIZED = 1;
  private static final int ENUM = 2;
  private static final int OBJECT_ARRAY = 3;
  private static final int SERIALIZABLE_ARRAY = 4;
  private static final int LIST = 5;
  private static final int FIRST_MARKER = 8;
  private static final int FIRST_HOLDER = 16;
  private static final int FIRST_SCALAR = 32;

  private final ClassLoader loader;
  private final Codec<Object> serialization;

  ValueCodec(ClassLoader loader) {
    this.loader = loader;
    this.serialization =
        SerializationCodec.of(Object.class, loader).withAllowed(HIBERNATE_CLASSES).forCache();
  }

  /** Throws {@link IllegalArgumentException} if the value cannot be encoded. */
  byte[] encode(long header, Object value) {
    var bytes = new ByteArrayOutputStream(128);
    try (var output = new DataOutputStream(bytes)) {
      output.writeLong(header);
      writeValue(output, value, 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private void writeValue(DataOutputStream output, @Nullable Object value, int depth)
      throws IOException {
    checkDepth(depth);
    if (value == null) {
      output.writeByte(NULL);
      return;
    }
    int scalarIndex = ScalarType.findIndex(value);
    if (scalarIndex >= 0) {
      output.writeByte(FIRST_SCALAR + scalarIndex);
      ScalarType.ALL.get(scalarIndex).writeValue(output, value);
    } else if (value instanceof Enum<?> constant) {
      output.writeByte(ENUM);
      ScalarType.writeString(output, constant.getDeclaringClass().getName());
      ScalarType.writeString(output, constant.name());
    } else if (value.getClass() == Object[].class) {
      writeElements(output, OBJECT_ARRAY, (Object[]) value, depth);
    } else if (value.getClass() == Serializable[].class) {
      writeElements(output, SERIALIZABLE_ARRAY, (Object[]) value, depth);
    } else if (value.getClass() == ArrayList.class) {
      writeElements(output, LIST, ((List<?>) value).toArray(), depth);
    } else if (HibernateClasses.MARKERS.contains(value)) {
      output.writeByte(FIRST_MARKER + HibernateClasses.MARKERS.indexOf(value));
    } else {
      writeObject(output, value, depth);
    }
  }

  private void writeObject(DataOutputStream output, Object value, int depth) throws IOException {
    for (int index = 0; index < HibernateClasses.HOLDERS.size(); index++) {
      Holder holder = HibernateClasses.HOLDERS.get(index);
      if (holder.constructor().getDeclaringClass() == value.getClass()) {
        writeElements(output, FIRST_HOLDER + index, holder.readFields(value), depth);
        return;
      }
    }
    output.writeByte(SERIALIZED);
    ScalarType.writeBytes(output, serialization.encode(value));
  }

  private void writeElements(DataOutputStream output, int tag, Object[] elements, int depth)
      throws IOException {
    output.writeByte(tag);
    output.writeInt(elements.length);
    for (Object element : elements) {
      writeValue(output, element, depth + 1);
    }
  }

  /** Throws a {@link RuntimeException} if the input is malformed. */
  @Nullable Object decode(ByteBuffer input) {
    return readValue(input, 0);
  }

  private @Nullable Object readValue(ByteBuffer input, int depth) {
    checkDepth(depth);
    int tag = input.get();
    if (tag >= FIRST_SCALAR) {
      return ScalarType.ALL.get(tag - FIRST_SCALAR).reader().apply(input);
    } else if (tag >= FIRST_HOLDER) {
      return HibernateClasses.HOLDERS.get(tag - FIRST_HOLDER).newInstance(readArray(input, depth));
    }
    return switch (tag) {
      case NULL -> null;
      case SERIALIZED -> serialization.decode(ScalarType.readBytes(input));
      case ENUM -> findConstant(ScalarType.readString(input), ScalarType.readString(input));
      case OBJECT_ARRAY -> readArray(input, depth);
      case SERIALIZABLE_ARRAY -> {
        @Nullable Object[] elements = readArray(input, depth);
        yield Arrays.copyOf(elements, elements.length, Serializable[].class);
      }
      case LIST -> new ArrayList<>(Arrays.asList(readArray(input, depth)));
      default -> HibernateClasses.MARKERS.get(tag - FIRST_MARKER);
    };
  }

  private @Nullable Object[] readArray(ByteBuffer input, int depth) {
    @Nullable Object[] elements = new Object[ScalarType.readLength(input)];
    for (int index = 0; index < elements.length; index++) {
      elements[index] = readValue(input, depth + 1);
    }
    return elements;
  }

  private Object findConstant(String className, String name) {
    try {
      for (Enum<?> constant :
          Class.forName(className, false, loader).asSubclass(Enum.class).getEnumConstants()) {
        if (constant.name().equals(name)) {
          return constant;
        }
      }
    } catch (ClassNotFoundException e) {
      throw new IllegalArgumentException("the enum " + className + " was not found", e);
    }
    throw new IllegalArgumentException("the enum " + className + " lacks the stored constant");
  }

  private static void checkDepth(int depth) {
    if (depth > MAX_DEPTH) {
      throw new IllegalArgumentException("the value's depth exceeds " + MAX_DEPTH);
    }
  }
}
