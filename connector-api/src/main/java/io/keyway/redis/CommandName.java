package io.keyway.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A command's encoded name and flags, cached because they do not vary between calls. */
final class CommandName {
  private static final int MAX_NAME_LENGTH = 32;

  /** Indexed by the hash of originalName. Entries are immutable, so a race only duplicates one. */
  private static final @Nullable CommandName[] CACHE = new CommandName[1024];

  final String name;
  final byte[] bytes;
  final boolean shareable;
  final @Nullable Script script;
  private final String originalName;

  private CommandName(String originalName, boolean shareable, @Nullable Script script) {
    this.originalName = originalName;
    this.name = originalName.toUpperCase(Locale.ROOT);
    this.bytes = name.getBytes(UTF_8);
    this.shareable = shareable;
    this.script = script;
  }

  static CommandName of(String name) {
    int index = name.hashCode() & (CACHE.length - 1);
    CommandName cached = CACHE[index];
    if (cached == null || !cached.originalName.equals(name)) {
      cached = new CommandName(name, false, null);
      CACHE[index] = name.length() <= MAX_NAME_LENGTH ? cached : null;
    }
    return cached;
  }

  CommandName shareable() {
    return new CommandName(name, true, script);
  }

  CommandName withScript(Script script) {
    return new CommandName(name, shareable, script);
  }

  @Override
  public String toString() {
    // A whole command line passed as the name must not be logged.
    String firstWord = name.split("[^!-~]", 2)[0];
    return firstWord.substring(0, Math.min(firstWord.length(), MAX_NAME_LENGTH));
  }
}
