package io.keyway.redis.messaging;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Codec;
import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/**
 * Commands that add an entry to a stream later. They run wherever a command does: at once, in a
 * pipeline, in a MULTI..EXEC block, or when a Jakarta transaction commits.
 *
 * <pre>{@code
 * static final DelayedMessages<String> REMINDERS = DelayedMessages.to("reminders");
 *
 * redis.onCommit().execute(REMINDERS.schedule("cart-17", ofHours(1), Map.of("cart", "17")));
 * redis.execute(REMINDERS.cancel("cart-17"));
 * }</pre>
 *
 * <p>Each message-driven bean on the stream moves the messages that are due into it. Without one,
 * they stay scheduled until {@link #moveDue()} is executed.
 *
 * @param <V> the type of the fields' values
 */
public final class DelayedMessages<V> {
  /** A script can pass only a few thousand arguments to XADD. */
  private static final int MAX_FIELDS = 1000;

  private static final int MOVE_BATCH_SIZE = 100;
  private static final Script SCHEDULE = loadScript("schedule.lua");
  private static final Script CANCEL = loadScript("cancel.lua");
  private static final Script MOVE_DUE = loadScript("move-due.lua");

  private final StreamKeys keys;
  private final Codecs<String, V> codecs;

  private DelayedMessages(String stream, Codec<V> values) {
    this.keys = StreamKeys.of(stream);
    this.codecs = new Codecs<>(Codec.STRING, values);
  }

  /** Returns the commands for a stream whose values are text. */
  public static DelayedMessages<String> to(String stream) {
    return to(stream, Codec.STRING);
  }

  /** Returns the commands for a stream whose values are encoded by a codec. */
  public static <V> DelayedMessages<V> to(String stream, Codec<V> values) {
    return new DelayedMessages<>(stream, values);
  }

  /**
   * Schedules a message for a time by the server's clock. The result is false if it replaces a
   * scheduled message of the same name, so sending it again after an unknown outcome is safe until
   * it is due.
   *
   * @param name identifies the message among those scheduled for this stream
   * @param fields from 1 to 1,000
   */
  public Command<Boolean> schedule(String name, Instant due, Map<String, ? extends V> fields) {
    return schedule(name, "at", due.plusNanos(999_999).toEpochMilli(), fields);
  }

  /** As {@link #schedule(String, Instant, Map)}, counting from when the server runs the command. */
  public Command<Boolean> schedule(String name, Duration delay, Map<String, ? extends V> fields) {
    return schedule(name, "after", delay.plusNanos(999_999).toMillis(), fields);
  }

  private Command<Boolean> schedule(
      String name, String timeMode, long millis, Map<String, ? extends V> fields) {
    if (fields.isEmpty() || fields.size() > MAX_FIELDS) {
      throw new IllegalArgumentException(
          "a delayed message must have 1 to " + MAX_FIELDS + " fields, not " + fields.size());
    }
    var command = buildEval(SCHEDULE).arg(requireNonNull(name, "name")).arg(timeMode).arg(millis);
    fields.forEach((field, value) -> command.key(field).value(value));
    return command.returning(Reply::asBoolean);
  }

  /**
   * Cancels a message. The result is false if none of that name is scheduled: it may already be in
   * the stream.
   */
  public Command<Boolean> cancel(String name) {
    return buildEval(CANCEL).arg(requireNonNull(name, "name")).returning(Reply::asBoolean);
  }

  /**
   * Moves up to 100 due messages into the stream, earliest first and atomically, so any number of
   * callers may run it at once. The result is whether more are due.
   */
  public Command<Boolean> moveDue() {
    return buildEval(MOVE_DUE).arg(MOVE_BATCH_SIZE).returning(Reply::asBoolean);
  }

  private Command.Builder<String, V> buildEval(Script script) {
    return codecs
        .command("EVAL")
        .script(script)
        .arg(3)
        .key(keys.stream())
        .key(keys.delayed())
        .key(keys.delayedFields());
  }

  private static Script loadScript(String name) {
    return Script.fromResource(DelayedMessages.class, "delayed.lua", name);
  }
}
