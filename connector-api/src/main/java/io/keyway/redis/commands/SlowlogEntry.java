package io.keyway.redis.commands;

import static io.keyway.redis.commands.Replies.getElement;
import static io.keyway.redis.commands.Replies.listOf;
import static io.keyway.redis.commands.Replies.readText;

import io.keyway.redis.Reply;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/**
 * An entry of the server's slow log.
 *
 * @param id a number that grows with each entry
 * @param time when it ran, to the second
 * @param duration how long it ran
 * @param arguments its name and arguments as text, shortened by the server
 * @param clientAddress the host and port that sent it
 * @param clientName that client's name, or empty
 */
public record SlowlogEntry(
    long id,
    Instant time,
    Duration duration,
    List<String> arguments,
    String clientAddress,
    String clientName) {
  static SlowlogEntry read(Reply reply) {
    return new SlowlogEntry(
        getElement(reply, 0).asLong(),
        Instant.ofEpochSecond(getElement(reply, 1).asLong()),
        Duration.of(getElement(reply, 2).asLong(), ChronoUnit.MICROS),
        listOf(getElement(reply, 3), Replies::readText),
        readText(getElement(reply, 4)),
        readText(getElement(reply, 5)));
  }

  /** Omits the arguments, which hold stored values. */
  @Override
  public String toString() {
    return "SlowlogEntry[id=" + id + ", time=" + time + ", duration=" + duration + "]";
  }
}
