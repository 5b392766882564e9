package io.keyway.redis.serialization;

import static java.util.stream.Collectors.toSet;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InvalidClassException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputFilter.FilterInfo;
import java.io.ObjectInputFilter.Status;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads one value with the application's classes, and enforces a {@link Policy}. */
final class FilteredInputStream extends ObjectInputStream {
  /** A hash table allocates more slots than it has entries, but no more than this per byte. */
  private static final int MAX_ARRAY_ELEMENTS_PER_BYTE = 8;

  /**
   * What a stream may contain.
   *
   * @param exactFields whether a class must have the same fields as when it was written
   * @param substitutes the classes to instantiate instead of stored ones, by the stored name
   */
  record Policy(
      ClassLoader loader,
      ClassFilter classes,
      int maxDepth,
      int maxBytes,
      boolean exactFields,
      Map<String, Class<?>> substitutes) {}

  private final Policy policy;

  /** The application's classes in the stream, and whether each has lost a stored field. */
  private final Map<Class<?>, Boolean> hasRemovedFields = new HashMap<>();

  private long remainingArrayElements;
  private @Nullable String rejection;

  FilteredInputStream(byte[] bytes, Policy policy) throws IOException {
    super(new ByteArrayInputStream(bytes));
    this.policy = policy;
    this.remainingArrayElements = (long) MAX_ARRAY_ELEMENTS_PER_BYTE * bytes.length;
    ObjectInputFilter jvmFilter = getObjectInputFilter();
    setObjectInputFilter(info -> checkInput(info, jvmFilter));
  }

  /** Reads the stream's only value. */
  @SuppressWarnings("BanSerializableRead") // The stream has a filter.
  @Nullable Object readValue() throws IOException, ClassNotFoundException {
    Object value = readObject();
    for (Map.Entry<Class<?>, Boolean> entry : hasRemovedFields.entrySet()) {
      if (policy.exactFields() || entry.getValue()) {
        checkSuperclasses(entry.getKey());
      }
    }
    return value;
  }

  /** Returns why the policy rejected the stream, or null if it has not. */
  @Nullable String getRejection() {
    return rejection;
  }

  private Status checkInput(FilterInfo info, @Nullable ObjectInputFilter jvmFilter) {
    Class<?> type = info.serialClass();
    remainingArrayElements -= Math.max(0, info.arrayLength()) * getElementWeight(type);
    if (info.depth() > policy.maxDepth()) {
      rejection = "its depth exceeds " + SerializationCodec.MAX_DEPTH + "=" + policy.maxDepth();
    } else if (remainingArrayElements < 0) {
      rejection = "it declares more array elements than its size allows";
    } else if (type != null && !policy.classes().isAllowed(type)) {
      rejection = type.getName() + " is not allowed. Add it to " + SerializationCodec.ALLOW;
    } else if (jvmFilter != null && jvmFilter.checkInput(info) == Status.REJECTED) {
      rejection = "the JVM's jdk.serialFilter rejects it";
    }
    return rejection == null ? Status.ALLOWED : Status.REJECTED;
  }

  /** A primitive element occupies its full width in the stream, and is never an empty slot. */
  private static int getElementWeight(@Nullable Class<?> arrayType) {
    Class<?> element = arrayType == null ? null : arrayType.componentType();
    if (element == null || !element.isPrimitive()) {
      return 1;
    }
    return MAX_ARRAY_ELEMENTS_PER_BYTE
        * switch (element.getName()) {
          case "long", "double" -> Long.BYTES;
          case "int", "float" -> Integer.BYTES;
          case "short", "char" -> Short.BYTES;
          default -> Byte.BYTES;
        };
  }

  @Override
  protected Class<?> resolveClass(ObjectStreamClass stored)
      throws IOException, ClassNotFoundException {
    Class<?> substitute = policy.substitutes().get(stored.getName());
    Class<?> type = substitute != null ? substitute : loadClass(stored);
    // ObjectStreamClass.lookup initializes the class, so it must be an allowed one.
    if (!ClassFilter.isJdkClass(type) && policy.classes().isAllowed(type)) {
      checkFields(stored, ObjectStreamClass.lookup(type));
    }
    return type;
  }

  private Class<?> loadClass(ObjectStreamClass stored) throws IOException, ClassNotFoundException {
    try {
      return Class.forName(stored.getName(), false, policy.loader());
    } catch (ClassNotFoundException _) {
      return super.resolveClass(stored); // A primitive type, or a class of the adapter.
    }
  }

  /** The JDK leaves a renamed field at zero or null, in a record or with a serialVersionUID. */
  private void checkFields(ObjectStreamClass stored, @Nullable ObjectStreamClass local)
      throws InvalidClassException {
    if (local == null) {
      return;
    }
    Set<String> storedFields = describeFields(stored);
    Set<String> localFields = describeFields(local);
    boolean added = !storedFields.containsAll(localFields);
    boolean removed = !localFields.containsAll(storedFields);
    if (policy.exactFields() ? added || removed : added && removed) {
      throw rejectFields(local.forClass());
    }
    hasRemovedFields.put(local.forClass(), removed);
  }

  /** The JDK also leaves the fields of a superclass that the stream lacks at zero or null. */
  private void checkSuperclasses(Class<?> type) throws InvalidClassException {
    for (Class<?> parent = type.getSuperclass();
        parent != null && !ClassFilter.isJdkClass(parent);
        parent = parent.getSuperclass()) {
      ObjectStreamClass local = ObjectStreamClass.lookup(parent);
      if (local != null && local.getFields().length > 0 && !hasRemovedFields.containsKey(parent)) {
        throw rejectFields(type);
      }
    }
  }

  private InvalidClassException rejectFields(Class<?> type) {
    rejection = "it was written for other fields of " + type.getName();
    return new InvalidClassException(rejection);
  }

  private static Set<String> describeFields(ObjectStreamClass type) {
    return Arrays.stream(type.getFields())
        .map(field -> field.getTypeCode() + field.getName())
        .collect(toSet());
  }
}
