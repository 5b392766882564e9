package io.keyway.redis.commands;

import static io.keyway.redis.commands.Replies.getElement;
import static io.keyway.redis.commands.Replies.readDuration;

import io.keyway.redis.Codecs;
import io.keyway.redis.Reply;
import java.time.Duration;

/**
 * An entry that {@code xreadgroupClaim} delivered.
 *
 * @param <K> the type of fields
 * @param <V> the type of values
 * @param entry the entry
 * @param idle the time since it was last delivered; zero for a new entry
 * @param earlierDeliveries how many times it had been delivered; zero for a new entry
 */
public record ClaimedEntry<K, V>(StreamEntry<K, V> entry, Duration idle, long earlierDeliveries) {
  static <K, V> ClaimedEntry<K, V> read(Codecs<K, V> codecs, Reply reply) {
    return new ClaimedEntry<>(
        StreamEntry.read(codecs, reply),
        readDuration(getElement(reply, 2)),
        getElement(reply, 3).asLong());
  }
}
