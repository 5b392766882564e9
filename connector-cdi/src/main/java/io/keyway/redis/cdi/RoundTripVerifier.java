package io.keyway.redis.cdi;

import jakarta.json.JsonValue;
import jakarta.json.bind.JsonbException;
import jakarta.json.bind.annotation.JsonbDateFormat;
import jakarta.json.bind.annotation.JsonbNumberFormat;
import java.lang.reflect.Field;
import java.net.URL;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collection;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Decides which values must be read back before they are stored. It does not model JSON-B's rules,
 * which annotations, adapters and the provider all change, but records what has come back equal.
 *
 * <p>A {@link Slot} is a position in the object graph, such as {@code order.lines[].product}. A
 * class is verified for a slot once two writes with different values have come back equal there.
 * One is not enough: a field without a setter comes back equal while it has its initial value or
 * elements. After that, a value costs only a traversal of its fields. It is thread-safe.
 */
final class RoundTripVerifier {
  private static final int MAX_DEPTH = 200;
  private static final int NANOS_PER_MILLI = 1_000_000;

  /** Bounds the memory for mutually recursive classes. Further slots are never verified. */
  private static final int MAX_SLOTS = 10_000;

  /** A write with more distinct values at one slot verifies it. An initializer has fewer. */
  private static final int MAX_SAMPLES = 64;

  /** The sample of a null, or of an object whose fields have slots of their own. */
  private static final Object PRESENT = new Object();

  /**
   * The state of a verified class. Any other state has the samples of the only write that passed.
   */
  private static final Set<Object> VERIFIED = Set.of();

  /**
   * Instants further from the epoch are always read back: Yasson cannot read {@link Instant#MAX}.
   */
  private static final long MAX_EPOCH_SECOND =
      Instant.parse("9999-12-31T23:59:59Z").getEpochSecond();

  private enum Role {
    ELEMENT,
    KEY
  }

  private static final class Slot {
    final @Nullable Slot parent;

    /** A {@link Field}, a {@link Role}, or the class whose fields are the children. */
    final Object key;

    /** Whether a format applies here, which can lose digits of any value. */
    final boolean formatted;

    final Map<Object, Slot> children = new ConcurrentHashMap<>();
    final Map<Class<?>, Set<Object>> states = new ConcurrentHashMap<>();

    Slot(@Nullable Slot parent, Object key) {
      this.parent = parent;
      this.key = key;
      this.formatted =
          key instanceof Field field
              ? TypeShape.streamAnnotations(field)
                  .anyMatch(
                      each -> each instanceof JsonbDateFormat || each instanceof JsonbNumberFormat)
              : parent != null && parent.formatted;
    }
  }

  private record SlotClass(Slot slot, Class<?> type) {}

  /** The unverified parts of one value. */
  final class Inspection {
    private final Map<SlotClass, Set<Object>> samples = new HashMap<>();
    private boolean valueDependent;

    boolean needsRoundTrip() {
      return valueDependent || !samples.isEmpty();
    }

    /** Describes how {@code copy} differs, or records the samples as passed and returns null. */
    @Nullable String compare(Object original, @Nullable Object copy) {
      String difference = comparator.findDifference("value", original, copy);
      if (difference == null) {
        samples.forEach((key, passed) ->
            key.slot().states.compute(key.type(), (_, known) -> mergeSamples(known, passed)));
      }
      return difference;
    }

    private void visit(Slot slot, @Nullable Object value, int depth) {
      if (depth > MAX_DEPTH) {
        throw new JsonbException(
            "it has a cycle, or is nested more than "
                + MAX_DEPTH
                + " deep. Make back references transient");
      }
      if (value == null) {
        addIfUnverified(slot, Void.class, PRESENT);
      } else if (ValueComparator.isScalar(value)) {
        valueDependent |= slot.formatted || mayBeLossy(value);
        if (!isVerified(slot.states.get(value.getClass()))) {
          addIfUnverified(slot, value.getClass(), toSample(value));
        }
      } else {
        visitParts(slot, value, depth + 1);
      }
    }

    private void visitParts(Slot slot, Object value, int depth) {
      Collection<?> elements = ValueComparator.findElements(value);
      if (value instanceof Map<?, ?> map) {
        elements = map.values();
        visitAll(getChild(slot, Role.KEY), map.keySet(), depth);
      }
      if (elements != null) {
        addIfUnverified(slot, value.getClass(), elements.size());
        visitAll(getChild(slot, Role.ELEMENT), elements, depth);
        // The application's own collection may have fields beside its elements.
        valueDependent |= !comparator.getFields(value.getClass()).isEmpty();
      } else {
        addIfUnverified(slot, value.getClass(), PRESENT);
        // Subclasses can differ in whether they set an inherited field.
        Slot classSlot = getChild(slot, value.getClass());
        for (Field field : comparator.getFields(value.getClass())) {
          visit(getChild(classSlot, field), ValueComparator.readField(field, value), depth);
        }
      }
    }

    private void visitAll(Slot slot, Collection<?> values, int depth) {
      for (Object value : values) {
        visit(slot, value, depth);
      }
    }

    private void addIfUnverified(Slot slot, Class<?> type, Object sample) {
      Set<Object> known = slot.states.get(type);
      if (known == null || !(isVerified(known) || known.contains(sample))) {
        Set<Object> added =
            samples.computeIfAbsent(new SlotClass(slot, type), _ -> new HashSet<>());
        if (added.size() <= MAX_SAMPLES) {
          added.add(sample);
        }
      }
    }
  }

  private final ValueComparator comparator = new ValueComparator();
  private final Slot root = new Slot(null, Role.ELEMENT);
  private final AtomicInteger slotCount = new AtomicInteger();

  /** Traverses {@code value}. Throws {@link JsonbException} if it has a cycle. */
  Inspection inspect(Object value) {
    var inspection = new Inspection();
    inspection.visit(root, value, 0);
    return inspection;
  }

  private Slot getChild(Slot parent, Object key) {
    Slot child = parent.children.get(key);
    if (child != null) {
      return child;
    }
    if (slotCount.get() >= MAX_SLOTS) {
      return new Slot(parent, key);
    }
    slotCount.incrementAndGet();
    return parent.children.computeIfAbsent(key, _ -> createChild(parent, key));
  }

  /** A recursive field reuses its ancestor's slot, so that a tree has no more slots than a node. */
  private static Slot createChild(Slot parent, Object key) {
    if (key instanceof Field field && field.getDeclaringClass().getTypeParameters().length == 0) {
      for (Slot ancestor = parent; ancestor != null; ancestor = ancestor.parent) {
        if (ancestor.key.equals(key)) {
          return ancestor;
        }
      }
    }
    return new Slot(parent, key);
  }

  private static boolean isVerified(@Nullable Set<Object> state) {
    return state != null && state.isEmpty();
  }

  private static Set<Object> mergeSamples(@Nullable Set<Object> known, Set<Object> passed) {
    if (known == null) {
      return passed.size() > MAX_SAMPLES ? VERIFIED : passed;
    }
    return known.containsAll(passed) ? known : VERIFIED;
  }

  /** Returns an immutable key for a scalar. A hash code alone is equal for 0L and -1L. */
  @SuppressWarnings("JavaUtilDate") // The application chose the type.
  private static Object toSample(Object value) {
    return switch (value) {
      case URL url -> url.toString();
      case Date date -> date.getTime();
      case Calendar calendar -> calendar.getTimeInMillis();
      default -> value.getClass().isArray() ? Arrays.deepHashCode(new Object[] {value}) : value;
    };
  }

  /** Returns whether JSON-B may change this scalar, although other values of its class passed. */
  private static boolean mayBeLossy(Object value) {
    return switch (value) {
      case String _, Integer _, Long _, Boolean _ -> false;
      case Double number -> isSpecialNumber(number);
      case Float number -> isSpecialNumber(number);
      case OptionalInt optional -> optional.isEmpty();
      case OptionalLong optional -> optional.isEmpty();
      case OptionalDouble optional -> isSpecialNumber(optional.orElse(Double.NaN));
      case Instant instant -> Math.abs(instant.getEpochSecond()) > MAX_EPOCH_SECOND;
      case Timestamp time -> time.getNanos() % NANOS_PER_MILLI != 0;
      case java.sql.Date _, Time _, JsonValue _ -> true;
      default -> false;
    };
  }

  /** Returns whether {@code number} is NaN, infinite or negative zero, which JSON lacks. */
  private static boolean isSpecialNumber(double number) {
    return !Double.isFinite(number) || Double.compare(number, -0.0) == 0;
  }
}
