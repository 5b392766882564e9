package io.keyway.redis.commands;

import static io.keyway.redis.commands.Replies.getElement;
import static io.keyway.redis.commands.Replies.listOf;
import static io.keyway.redis.commands.Replies.readText;

import io.keyway.redis.Reply;
import java.util.List;
import java.util.function.Function;

/**
 * One step of {@code xautoclaim} through a group's pending entries.
 *
 * @param <T> an entry, or just its id
 * @param next the id to start the next step from, or {@code 0-0} at the end
 * @param claimed what the consumer now owns
 * @param deletedIds pending entries that were dropped because the stream no longer has them; always
 *     none on Redis 6.2
 */
public record AutoClaim<T>(String next, List<T> claimed, List<String> deletedIds) {
  static <T> Function<Reply, AutoClaim<T>> reader(Function<Reply, List<T>> claimed) {
    return reply ->
        new AutoClaim<>(
            readText(getElement(reply, 0)),
            claimed.apply(getElement(reply, 1)),
            listOf(getElement(reply, 2), Replies::readText));
  }
}
