package io.keyway.redis.commands;

import io.keyway.redis.Codecs;
import io.keyway.redis.Reply;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Readers for the reply shapes that many commands have in common. */
final class Replies {
  private static final long NO_SUCH_KEY = -2;
  private static final long NO_EXPIRY = -1;

  private Replies() {}

  static String readText(Reply reply) {
    return Codecs.STRINGS.value(reply);
  }

  static Duration readDuration(Reply reply) {
    return Duration.ofMillis(reply.asLong());
  }

  static Instant readInstant(Reply reply) {
    return Instant.ofEpochMilli(reply.asLong());
  }

  /** Returns an element, or the null reply for one that only later servers send. */
  static Reply getElement(Reply array, int index) {
    List<Reply> elements = array.asList();
    return index < elements.size() ? elements.get(index) : Reply.ofNull();
  }

  /** Returns a map's value, or the null reply for one that only later servers send. */
  static Reply getField(Reply map, String name) {
    List<Reply> elements = map.asList();
    for (int i = 0; i < elements.size(); i += 2) {
      if (name.equals(elements.get(i).asString())) {
        return getElement(map, i + 1);
      }
    }
    return Reply.ofNull();
  }

  static <T> Function<Reply, @Nullable T> orNull(Function<Reply, T> reader) {
    return reply -> orNull(reply, reader);
  }

  static <T> @Nullable T orNull(Reply reply, Function<Reply, T> reader) {
    return reply.isNull() ? null : reader.apply(reply);
  }

  /** Reads an array or set. The null that some commands send for a missing key is an empty list. */
  static <T extends @Nullable Object> Function<Reply, List<T>> listOf(Function<Reply, T> element) {
    return reply -> listOf(reply, element);
  }

  static <T extends @Nullable Object> List<T> listOf(Reply reply, Function<Reply, T> element) {
    List<Reply> elements = getElements(reply);
    List<T> list = new ArrayList<>(elements.size());
    for (Reply each : elements) {
      list.add(element.apply(each));
    }
    return list;
  }

  /** Reads pairs, whether they come as a map, a flat array or an array of pairs. */
  static <T> Function<Reply, List<T>> pairsOf(BiFunction<Reply, Reply, T> pair) {
    return reply -> {
      List<Reply> elements = getElements(reply);
      if (!elements.isEmpty() && elements.get(0).type() == Reply.Type.ARRAY) {
        return listOf(reply, each -> pair.apply(getElement(each, 0), getElement(each, 1)));
      }
      List<T> list = new ArrayList<>(elements.size() / 2);
      for (int i = 0; i < elements.size(); i += 2) {
        list.add(pair.apply(elements.get(i), getElement(reply, i + 1)));
      }
      return list;
    };
  }

  static <K, V> Function<Reply, Map<K, V>> mapOf(Function<Reply, K> key, Function<Reply, V> value) {
    return reply -> {
      List<KeyValue<K, V>> pairs = KeyValue.listReader(key, value).apply(reply);
      Map<K, V> map = pairs.isEmpty() ? new LinkedHashMap<>() : newMapFor(pairs.get(0).key());
      pairs.forEach(pair -> map.put(pair.key(), pair.value()));
      return map;
    };
  }

  static <T> Function<Reply, Set<T>> setOf(Function<Reply, T> element) {
    return reply -> {
      List<T> elements = listOf(reply, element);
      Set<T> set =
          elements.isEmpty()
              ? new LinkedHashSet<>()
              : Collections.newSetFromMap(newMapFor(elements.get(0)));
      set.addAll(elements);
      return set;
    };
  }

  /** Reads a pop's key and popped value, or null if nothing was popped. */
  static <K, T> Function<Reply, @Nullable KeyValue<K, T>> keyValueReader(
      Codecs<K, ?> codecs, Function<Reply, T> value) {
    return orNull(reply ->
        new KeyValue<>(codecs.key(getElement(reply, 0)), value.apply(getElement(reply, 1))));
  }

  static <T> Function<Reply, Ttl<T>> ttlReader(Function<Reply, T> time) {
    return reply -> {
      long code = reply.asLong();
      return code == NO_SUCH_KEY
          ? Ttl.missing()
          : code == NO_EXPIRY ? Ttl.persistent() : Ttl.of(time.apply(reply));
    };
  }

  private static List<Reply> getElements(Reply reply) {
    return reply.isNull() ? List.of() : reply.asList();
  }

  /** Arrays hash by identity, so byte[] keys need a map that compares content. */
  private static <K, V> Map<K, V> newMapFor(K sample) {
    return sample instanceof byte[]
        ? new TreeMap<>((a, b) -> Arrays.compareUnsigned((byte[]) a, (byte[]) b))
        : new LinkedHashMap<>();
  }
}
