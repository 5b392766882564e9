package io.keyway.redis.commands;

import static io.keyway.redis.commands.Replies.getElement;
import static io.keyway.redis.commands.Replies.getField;
import static io.keyway.redis.commands.Replies.listOf;
import static io.keyway.redis.commands.Replies.orNull;
import static io.keyway.redis.commands.Replies.readInstant;
import static io.keyway.redis.commands.Replies.readText;

import io.keyway.redis.Codecs;
import io.keyway.redis.Reply;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stream with its entries, groups and consumers, as XINFO STREAM FULL reports it.
 *
 * @param <K> the type of fields
 * @param <V> the type of values
 * @param length how many entries it has
 * @param lastGeneratedId the highest id ever added
 * @param entries its oldest entries
 * @param groups its consumer groups
 */
public record StreamDetails<K, V>(
    long length, String lastGeneratedId, List<StreamEntry<K, V>> entries, List<Group> groups) {
  static <K, V> StreamDetails<K, V> read(Codecs<K, V> codecs, Reply reply) {
    return new StreamDetails<>(
        getField(reply, "length").asLong(),
        readText(getField(reply, "last-generated-id")),
        StreamEntry.listReader(codecs).apply(getField(reply, "entries")),
        listOf(getField(reply, "groups"), Group::read));
  }

  /**
   * A consumer group.
   *
   * @param summary its name, position and counts
   * @param pending its oldest entries that await acknowledgement
   * @param consumers its consumers
   */
  public record Group(StreamInfo.Group summary, List<Delivery> pending, List<Consumer> consumers) {
    static Group read(Reply reply) {
      List<Consumer> consumers = listOf(getField(reply, "consumers"), Consumer::read);
      return new Group(
          StreamInfo.Group.read(reply, consumers.size(), getField(reply, "pel-count").asLong()),
          listOf(getField(reply, "pending"), Delivery::read),
          consumers);
    }
  }

  /**
   * A consumer.
   *
   * @param name its name
   * @param seen when it last tried to read or claim
   * @param active when it last got an entry, or null if it never did or the server is older than
   *     Redis 7.2
   * @param pending how many entries it has not acknowledged
   * @param pendingIds the ids of the oldest of those
   */
  public record Consumer(
      String name, Instant seen, @Nullable Instant active, long pending, List<String> pendingIds) {
    static Consumer read(Reply reply) {
      Instant active = orNull(getField(reply, "active-time"), Replies::readInstant);
      return new Consumer(
          readText(getField(reply, "name")),
          readInstant(getField(reply, "seen-time")),
          active == null || active.isBefore(Instant.EPOCH) ? null : active,
          getField(reply, "pel-count").asLong(),
          listOf(getField(reply, "pending"), entry -> readText(getElement(entry, 0))));
    }
  }

  /**
   * The latest delivery of a pending entry.
   *
   * @param id the entry's id
   * @param consumer the consumer that owns it; empty after {@code xnack}
   * @param time when it was delivered; the epoch after {@code xnack}
   * @param deliveries how many times it has been delivered
   */
  public record Delivery(String id, String consumer, Instant time, long deliveries) {
    static Delivery read(Reply reply) {
      return new Delivery(
          readText(getElement(reply, 0)),
          readText(getElement(reply, 1)),
          readInstant(getElement(reply, 2)),
          getElement(reply, 3).asLong());
    }
  }
}
