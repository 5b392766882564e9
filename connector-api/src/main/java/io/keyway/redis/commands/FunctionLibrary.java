package io.keyway.redis.commands;

import static io.keyway.redis.commands.Replies.getField;
import static io.keyway.redis.commands.Replies.listOf;
import static io.keyway.redis.commands.Replies.readText;
import static io.keyway.redis.commands.Replies.setOf;

import io.keyway.redis.Reply;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A library of server-side functions.
 *
 * @param name its name
 * @param engine what runs it, such as {@code LUA}
 * @param functions its functions
 * @param code its source, or null unless that was asked for
 */
public record FunctionLibrary(
    String name, String engine, List<Function> functions, @Nullable String code) {
  static FunctionLibrary read(Reply reply) {
    return new FunctionLibrary(
        readText(getField(reply, "library_name")),
        readText(getField(reply, "engine")),
        listOf(getField(reply, "functions"), Function::read),
        getField(reply, "library_code").asString());
  }

  /**
   * A function of a library.
   *
   * @param name what {@code fcall} calls it
   * @param description its description, or null if it has none
   * @param flags such as {@code no-writes}
   */
  public record Function(String name, @Nullable String description, Set<String> flags) {
    static Function read(Reply reply) {
      return new Function(
          readText(getField(reply, "name")),
          getField(reply, "description").asString(),
          setOf(Replies::readText).apply(getField(reply, "flags")));
    }
  }

  /** What restoring does to the libraries that the server has. */
  public enum RestorePolicy {
    /** Keeps them, and fails if a name already exists. */
    APPEND,
    /** Keeps them, except those whose names are restored. */
    REPLACE,
    /** Deletes them all first. */
    FLUSH
  }
}
