package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.requirePositive;
import static io.keyway.redis.commands.ArgumentFormat.toStrings;

import io.keyway.redis.Codec;
import io.keyway.redis.Command;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a scan returns, as in {@code ScanOptions.matching("user:*").count(500)}. */
public final class ScanOptions {
  /** Everything, in pages of the server's default size. */
  public static final ScanOptions ALL = new ScanOptions(null, List.of());

  private final byte @Nullable [] pattern;
  private final List<String> count;

  private ScanOptions(byte @Nullable [] pattern, List<String> count) {
    this.pattern = pattern;
    this.count = count;
  }

  /** Returns only what matches a glob pattern, in which {@code * ? [ \} are special: MATCH. */
  public static ScanOptions matching(String pattern) {
    return matching(Codec.STRING.encode(pattern));
  }

  /** As {@link #matching(String)}, for a pattern that is not text. */
  public static ScanOptions matching(byte[] pattern) {
    return new ScanOptions(pattern.clone(), List.of());
  }

  /** Hints how many elements the server should look at for each page: COUNT. */
  public ScanOptions count(long count) {
    return new ScanOptions(pattern, toStrings("COUNT", requirePositive(count, "count")));
  }

  <K, V> Command.Builder<K, V> addTo(Command.Builder<K, V> command) {
    return (pattern == null ? command : command.arg("MATCH").arg(pattern)).args(count);
  }
}
