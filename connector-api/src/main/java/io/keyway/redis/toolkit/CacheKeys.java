package io.keyway.redis.toolkit;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

/** Converts the key types of {@link Cache#withKeys(Class)} to and from text. */
final class CacheKeys {
  private static final Map<Class<?>, Function<String, ?>> PARSERS =
      Map.of(
          String.class,
          text -> text,
          Integer.class,
          Integer::valueOf,
          Long.class,
          Long::valueOf,
          UUID.class,
          UUID::fromString);

  private CacheKeys() {}

  static String formatKey(Object key) {
    return key instanceof Enum<?> constant ? constant.name() : key.toString();
  }

  static <K> Function<String, K> getParser(Class<K> keyType) {
    if (keyType.isEnum()) {
      List<K> constants = List.of(keyType.getEnumConstants());
      return text ->
          constants.stream()
              .filter(constant -> formatKey(constant).equals(text))
              .findFirst()
              .orElseThrow();
    }
    Function<String, ?> parser = PARSERS.get(keyType);
    if (parser == null) {
      throw new IllegalArgumentException(
          "keyType must be String, Integer, Long, UUID or an enum, but is "
              + keyType.getName()
              + ". For other types use Cache.withKeys(formatter, parser).");
    }
    return parser.andThen(keyType::cast);
  }
}
