package io.keyway.redis.commands;

import static io.keyway.redis.commands.Replies.getElement;
import static io.keyway.redis.commands.Replies.mapOf;

import io.keyway.redis.Reply;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A summary of the entries delivered to a consumer group and not yet acknowledged.
 *
 * @param count how many entries
 * @param lowestId the lowest of their ids, or null if there are none
 * @param highestId the highest of their ids, or null if there are none
 * @param consumers how many each consumer holds, for those that hold any
 */
public record PendingSummary(
    long count,
    @Nullable String lowestId,
    @Nullable String highestId,
    Map<String, Long> consumers) {
  static PendingSummary read(Reply reply) {
    return new PendingSummary(
        getElement(reply, 0).asLong(),
        getElement(reply, 1).asString(),
        getElement(reply, 2).asString(),
        mapOf(Replies::readText, Reply::asLong).apply(getElement(reply, 3)));
  }
}
