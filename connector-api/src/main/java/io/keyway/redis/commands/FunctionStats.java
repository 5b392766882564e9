package io.keyway.redis.commands;

import static io.keyway.redis.commands.Replies.getField;
import static io.keyway.redis.commands.Replies.mapOf;
import static io.keyway.redis.commands.Replies.orNull;
import static io.keyway.redis.commands.Replies.readDuration;
import static io.keyway.redis.commands.Replies.readText;

import io.keyway.redis.Reply;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The statistics of the server's function engines.
 *
 * @param running the name of the function that is running, or null if none is
 * @param runningFor how long it has been running, or null if none is
 * @param libraries how many libraries each engine has
 * @param functions how many functions each engine has
 */
public record FunctionStats(
    @Nullable String running,
    @Nullable Duration runningFor,
    Map<String, Long> libraries,
    Map<String, Long> functions) {
  static FunctionStats read(Reply reply) {
    Reply running = getField(reply, "running_script");
    return new FunctionStats(
        orNull(running, script -> readText(getField(script, "name"))),
        orNull(running, script -> readDuration(getField(script, "duration_ms"))),
        readEngineCounters(reply, "libraries_count"),
        readEngineCounters(reply, "functions_count"));
  }

  private static Map<String, Long> readEngineCounters(Reply reply, String counter) {
    return mapOf(Replies::readText, engine -> getField(engine, counter).asLong())
        .apply(getField(reply, "engines"));
  }
}
