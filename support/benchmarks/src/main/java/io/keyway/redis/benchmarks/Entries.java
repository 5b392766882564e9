package io.keyway.redis.benchmarks;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * Keys with values of one size, the same in every JVM. The values differ, so a reply that reaches
 * the wrong caller is caught.
 */
record Entries(List<String> keys, List<String> values) {
  private static final int MAX_COUNT = 1024;
  private static final int MAX_TOTAL_BYTES = 4 << 20;
  private static final Map<Integer, Entries> BY_SIZE = new ConcurrentHashMap<>();

  static Entries of(int bytes) {
    return BY_SIZE.computeIfAbsent(bytes, Entries::generate);
  }

  /** Returns entries whose values have random sizes from 0 to {@code maxBytes}. */
  static Entries ofSizesUpTo(int maxBytes) {
    Entries full = of(maxBytes);
    Random random = new Random(maxBytes);
    return new Entries(
        full.keys.stream().map(key -> "varied:" + key).toList(),
        full.values.stream().map(value -> value.substring(random.nextInt(maxBytes + 1))).toList());
  }

  private static Entries generate(int bytes) {
    int count = Math.clamp(MAX_TOTAL_BYTES / bytes, 1, MAX_COUNT);
    Random random = new Random(bytes);
    return new Entries(
        IntStream.range(0, count).mapToObj(i -> "value:" + bytes + ":" + i).toList(),
        IntStream.range(0, count).mapToObj(i -> generateLetters(random, bytes)).toList());
  }

  private static String generateLetters(Random random, int length) {
    StringBuilder letters = new StringBuilder(length);
    random.ints(length, 'a', 'z' + 1).forEach(letters::appendCodePoint);
    return letters.toString();
  }

  String key(int index) {
    return keys.get(index % keys.size());
  }

  String value(int index) {
    return values.get(index % values.size());
  }

  void storeIn(Deployment deployment) {
    for (int i = 0; i < keys.size(); i++) {
      deployment.store("SET", key(i), value(i));
    }
  }
}
