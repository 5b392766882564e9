package io.keyway.redis.jcache.keys;

import static java.util.stream.Collectors.toSet;

import java.io.Externalizable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Selects the fields that identify a key of one class. It finds those that {@code equals} compares
 * by calling it on partial shallow copies of the key.
 */
final class KeyFields {
  /** Whether the class is a record whose {@code equals} delegates to that of each component. */
  final boolean hasImplicitEquals;

  private final List<Field> serializedFields;

  /** Includes the transient fields, unless deserialization may derive them from the others. */
  private final List<Field> candidateFields;

  /** Creates an instance without running the class's constructors. Null if no copy is made. */
  private final @Nullable Constructor<?> allocator;

  private KeyFields(Class<?> type, List<Field> fields, Set<String> methodNames) {
    Method equals = getEqualsMethod(type);
    hasImplicitEquals = type.isRecord() && Modifier.isFinal(equals.getModifiers());
    serializedFields = fields.stream().filter(field -> !isTransient(field)).toList();
    candidateFields =
        methodNames.contains("readObject") || methodNames.contains("readResolve")
            ? serializedFields
            : fields;
    // A record's fields cannot be set, and a copy's finalizer would release the key's resources.
    boolean usesCopies =
        equals.getDeclaringClass() != Object.class
            && !type.isRecord()
            && !methodNames.contains("finalize");
    allocator = usesCopies ? findAllocator(type) : null;
  }

  /** Returns empty if the state of {@code type} is available only through its serialized form. */
  static Optional<KeyFields> find(Class<?> type) {
    List<Class<?>> hierarchy =
        Stream.<Class<?>>iterate(type, each -> each != Object.class, Class::getSuperclass).toList();
    Set<String> methodNames =
        hierarchy.stream()
            .flatMap(each -> Arrays.stream(each.getDeclaredMethods()))
            .map(Method::getName)
            .collect(toSet());
    if (Externalizable.class.isAssignableFrom(type)
        || methodNames.contains("writeObject")
        || methodNames.contains("writeReplace")) {
      return Optional.empty();
    }
    List<Field> fields =
        hierarchy.stream()
            .flatMap(each -> Arrays.stream(each.getDeclaredFields()))
            .filter(field -> !Modifier.isStatic(field.getModifiers()))
            .filter(field -> !isTransient(field) || field.trySetAccessible())
            .sorted(Comparator.comparing(Field::getName))
            .toList();
    return fields.stream().allMatch(Field::trySetAccessible)
        ? Optional.of(new KeyFields(type, fields, methodNames))
        : Optional.empty();
  }

  private static boolean isTransient(Field field) {
    return Modifier.isTransient(field.getModifiers());
  }

  private static Method getEqualsMethod(Class<?> type) {
    try {
      return type.getMethod("equals", Object.class);
    } catch (NoSuchMethodException e) {
      throw new AssertionError("every class has equals(Object)", e);
    }
  }

  /** Uses the JDK's API for serialization libraries by reflection, since javac warns about it. */
  private static Constructor<?> findAllocator(Class<?> type) {
    try {
      Class<?> factoryType = Class.forName("sun.reflect.ReflectionFactory", true, null);
      return (Constructor<?>)
          factoryType
              .getMethod("newConstructorForSerialization", Class.class, Constructor.class)
              .invoke(
                  factoryType.getMethod("getReflectionFactory").invoke(null),
                  type,
                  Object.class.getConstructor());
    } catch (ReflectiveOperationException e) {
      // A fallback would give a key different texts on different nodes.
      throw new IllegalArgumentException(
          "a key of " + type.getName() + " requires the JDK module jdk.unsupported", e);
    }
  }

  /**
   * Returns the non-transient fields, and the transient ones that {@code equals} compares.
   *
   * @param omitsIgnoredFields whether to omit the non-transient fields that {@code equals} ignores
   */
  List<Field> select(Object key, boolean omitsIgnoredFields) {
    if (allocator == null || (!omitsIgnoredFields && serializedFields.equals(candidateFields))) {
      return serializedFields;
    }
    List<Field> initialFields =
        equalsCopy(key, serializedFields, null) ? serializedFields : candidateFields;
    List<Field> selectedFields = new ArrayList<>(initialFields);
    for (Field field : initialFields) {
      if (omitsIgnoredFields || isTransient(field)) {
        int index = selectedFields.indexOf(field);
        selectedFields.remove(index);
        // The second copy detects an equals that falls back to other fields if this one is null.
        if (!equalsCopy(key, selectedFields, null) || !equalsCopy(key, selectedFields, field)) {
          selectedFields.add(index, field);
        }
      }
    }
    // No copy equals a key that is compared by identity, such as an entity without an id.
    return initialFields.equals(serializedFields) || equalsCopy(key, selectedFields, null)
        ? selectedFields
        : serializedFields;
  }

  /** The copy has {@code copiedFields}, another value in {@code changedField}, and defaults. */
  private boolean equalsCopy(Object key, List<Field> copiedFields, @Nullable Field changedField) {
    try {
      Object copy = Objects.requireNonNull(allocator).newInstance();
      for (Field field : copiedFields) {
        field.set(copy, field.get(key));
      }
      Object changedValue = changedField == null ? null : findOtherValue(changedField.get(key));
      if (changedField != null && changedValue != null) {
        changedField.set(copy, changedValue);
      }
      return key.equals(copy) && copy.equals(key) && key.hashCode() == copy.hashCode();
    } catch (ReflectiveOperationException | RuntimeException _) {
      return false; // Typically, equals dereferenced a field that the copy lacks.
    }
  }

  /** Returns a different value if {@code value} has a common identifier type, or else null. */
  private static @Nullable Object findOtherValue(@Nullable Object value) {
    return switch (value) {
      case String text -> text.equals("a") ? "b" : "a";
      case Integer number -> Integer.valueOf(number == 1 ? 2 : 1);
      case Long number -> Long.valueOf(number == 1 ? 2 : 1);
      case UUID id -> new UUID(~id.getMostSignificantBits(), 1);
      case null, default -> null;
    };
  }
}
