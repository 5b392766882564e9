package io.keyway.redis.commands;

import static io.keyway.redis.commands.Replies.getElement;
import static io.keyway.redis.commands.Replies.readDuration;
import static io.keyway.redis.commands.Replies.readText;

import io.keyway.redis.Reply;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * An entry that was delivered and has not been acknowledged.
 *
 * @param id its id
 * @param consumer the consumer that owns it; empty after {@code xnack}
 * @param idle the time since it was last delivered, or null after {@code xnack}
 * @param deliveries how many times it has been delivered
 */
public record PendingEntry(String id, String consumer, @Nullable Duration idle, long deliveries) {
  static PendingEntry read(Reply reply) {
    Duration idle = readDuration(getElement(reply, 2));
    return new PendingEntry(
        readText(getElement(reply, 0)),
        readText(getElement(reply, 1)),
        idle.isNegative() ? null : idle,
        getElement(reply, 3).asLong());
  }
}
