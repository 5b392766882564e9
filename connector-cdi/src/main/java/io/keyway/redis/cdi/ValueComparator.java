package io.keyway.redis.cdi;

import jakarta.json.JsonValue;
import jakarta.json.bind.JsonbException;
import java.lang.reflect.Field;
import java.net.URL;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Compares a value with its decoded copy, field by field: an application's {@code equals} may be
 * missing, or compare only an ID. Its results name fields and classes, never a value.
 */
final class ValueComparator {
  private final Map<Class<?>, List<Field>> fieldsByClass = new ConcurrentHashMap<>();

  /** Returns whether {@code value} is compared as a whole, and not by its parts. */
  static boolean isScalar(Object value) {
    return switch (value) {
      case String _, Integer _, Long _, Boolean _, Enum<?> _, JsonValue _ -> true;
      case Collection<?> _, Map<?, ?> _, Optional<?> _, Object[] _ -> false;
      default -> value.getClass().isArray() || !TypeShape.isInspectable(value.getClass());
    };
  }

  /** Returns the elements of a collection, array or {@code Optional}, or null for anything else. */
  static @Nullable Collection<?> findElements(Object value) {
    return switch (value) {
      case Collection<?> collection -> collection;
      case Optional<?> optional -> optional.stream().toList();
      case Object[] array -> Arrays.asList(array);
      default -> null;
    };
  }

  List<Field> getFields(Class<?> type) {
    return fieldsByClass.computeIfAbsent(type, TypeShape::listStoredFields);
  }

  static @Nullable Object readField(Field field, Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new JsonbException("cannot read " + field, e);
    }
  }

  /** Describes the first difference, or returns null if there is none. */
  @Nullable String findDifference(String path, @Nullable Object original, @Nullable Object copy) {
    if (original == null || copy == null) {
      return original == null && copy == null
          ? null
          : describeChange(path, original, copy) + ". Check its setter and its initializer";
    }
    boolean sameClass = original.getClass().equals(copy.getClass());
    if (isScalar(original) && areScalarsEqual(original, copy)) {
      return null;
    }
    if (!isScalar(original)) {
      if (original instanceof Map<?, ?> map && copy instanceof Map<?, ?> mapCopy) {
        String difference = compareMaps(path, map, mapCopy);
        return difference == null && sameClass ? compareFields(path, original, copy) : difference;
      }
      Collection<?> elements = findElements(original);
      Collection<?> copies = findElements(copy);
      if (elements != null && copies != null && original instanceof Set == copy instanceof Set) {
        String difference = compareElements(path, elements, copies);
        return difference == null && sameClass ? compareFields(path, original, copy) : difference;
      }
      if (sameClass) {
        return compareFields(path, original, copy);
      }
    }
    if (original instanceof Timestamp && copy instanceof Date && !sameClass) {
      return path
          + " is a java.sql.Timestamp with a fraction of a millisecond, which a java.util.Date"
          + " lacks. Declare it as Instant or Timestamp, or assign new Date(timestamp.getTime())";
    }
    return sameClass
        ? describeLoss(path)
        : describeChange(path, original, copy) + ". Declare the exact type, or use @JsonbTypeInfo";
  }

  private static boolean areScalarsEqual(Object original, Object copy) {
    return switch (original) {
      // URL.equals resolves host names, and Calendar.equals compares locale settings.
      case URL url -> copy instanceof URL && url.toString().equals(copy.toString());
      case Calendar time -> copy instanceof Calendar other && time.compareTo(other) == 0;
      // JPA loads a Timestamp into a Date field. Timestamp.equals is false for every Date.
      case Timestamp time when copy instanceof Date date ->
          time.toInstant().equals(date.toInstant());
      default -> Objects.deepEquals(original, copy);
    };
  }

  private @Nullable String compareFields(String path, Object original, Object copy) {
    for (Field field : getFields(original.getClass())) {
      String difference =
          findDifference(
              path + "." + field.getName(), readField(field, original), readField(field, copy));
      if (difference != null) {
        return difference;
      }
    }
    return null;
  }

  private @Nullable String compareMaps(String path, Map<?, ?> original, Map<?, ?> copy) {
    if (original.size() != copy.size()) {
      return describeLoss(path);
    }
    Map<?, ?> copies = new HashMap<>(copy); // A sorted map throws for a key of another class.
    for (Map.Entry<?, ?> entry : original.entrySet()) {
      String difference =
          copies.containsKey(entry.getKey())
              ? findDifference(path + "[]", entry.getValue(), copies.get(entry.getKey()))
              : "a key of " + path + " would come back changed. Use strings, numbers or enums";
      if (difference != null) {
        return difference;
      }
    }
    return null;
  }

  private @Nullable String compareElements(
      String path, Collection<?> original, Collection<?> copy) {
    if (original.size() != copy.size()) {
      return describeLoss(path);
    }
    if (original instanceof Set<?> set) {
      return compareSets(path + "[]", set, copy);
    }
    var copies = copy.iterator();
    for (Object element : original) {
      String difference = findDifference(path + "[]", element, copies.next());
      if (difference != null) {
        return difference;
      }
    }
    return null;
  }

  /** Pairs the elements through {@code equals}, and searches for those that it does not pair. */
  private @Nullable String compareSets(String path, Set<?> original, Collection<?> copy) {
    Map<Object, Object> unpaired = new HashMap<>();
    copy.forEach(element -> unpaired.put(element, element));
    for (Object element : original) {
      Collection<?> candidates =
          unpaired.containsKey(element)
              ? Collections.singleton(unpaired.get(element))
              : new ArrayList<>(unpaired.values());
      String difference = describeLoss(path);
      for (Object candidate : candidates) {
        difference = findDifference(path, element, candidate);
        if (difference == null) {
          unpaired.remove(candidate);
          break;
        }
      }
      if (difference != null) {
        return difference;
      }
    }
    return null;
  }

  private static String describeLoss(String path) {
    return path
        + " would come back changed. It needs a getter and a setter or @JsonbCreator parameter,"
        + " and a lossless format; or make it transient";
  }

  private static String describeChange(
      String path, @Nullable Object original, @Nullable Object copy) {
    return "%s is %s and would come back as %s"
        .formatted(path, describeClass(original), describeClass(copy));
  }

  private static String describeClass(@Nullable Object value) {
    return value == null ? "null" : "a " + value.getClass().getName();
  }
}
