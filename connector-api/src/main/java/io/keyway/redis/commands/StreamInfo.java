package io.keyway.redis.commands;

import static io.keyway.redis.commands.Replies.getField;
import static io.keyway.redis.commands.Replies.orNull;
import static io.keyway.redis.commands.Replies.readDuration;
import static io.keyway.redis.commands.Replies.readText;

import io.keyway.redis.Codecs;
import io.keyway.redis.Reply;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The state of a stream.
 *
 * @param <K> the type of fields
 * @param <V> the type of values
 * @param length how many entries it has
 * @param groups how many consumer groups it has
 * @param lastGeneratedId the highest id ever added
 * @param maxDeletedId the highest id that was deleted, or null on Redis 6.2
 * @param firstEntry the oldest entry, or null if it is empty
 * @param lastEntry the newest entry, or null if it is empty
 * @param counters every number that the server reports, by its name, such as {@code entries-added}
 */
public record StreamInfo<K, V>(
    long length,
    long groups,
    String lastGeneratedId,
    @Nullable String maxDeletedId,
    @Nullable StreamEntry<K, V> firstEntry,
    @Nullable StreamEntry<K, V> lastEntry,
    Map<String, Long> counters) {
  static <K, V> StreamInfo<K, V> read(Codecs<K, V> codecs, Reply reply) {
    Map<String, Long> counters = new LinkedHashMap<>();
    reply
        .asMap()
        .forEach((name, value) -> {
          if (value.type() == Reply.Type.INTEGER) {
            counters.put(readText(name), value.asLong());
          }
        });
    return new StreamInfo<>(
        getField(reply, "length").asLong(),
        getField(reply, "groups").asLong(),
        readText(getField(reply, "last-generated-id")),
        getField(reply, "max-deleted-entry-id").asString(),
        orNull(getField(reply, "first-entry"), entry -> StreamEntry.read(codecs, entry)),
        orNull(getField(reply, "last-entry"), entry -> StreamEntry.read(codecs, entry)),
        counters);
  }

  /**
   * The state of a consumer group.
   *
   * @param name its name
   * @param consumers how many consumers it has
   * @param pending how many entries await acknowledgement
   * @param lastDeliveredId the id of the last entry delivered to it
   * @param entriesRead how many entries have been delivered to it, or null if the server cannot
   *     determine it
   * @param lag how many entries have yet to be delivered to it, or null if the server cannot
   *     determine it
   */
  public record Group(
      String name,
      long consumers,
      long pending,
      String lastDeliveredId,
      @Nullable Long entriesRead,
      @Nullable Long lag) {
    static Group read(Reply reply) {
      return read(
          reply, getField(reply, "consumers").asLong(), getField(reply, "pending").asLong());
    }

    static Group read(Reply reply, long consumers, long pending) {
      return new Group(
          readText(getField(reply, "name")),
          consumers,
          pending,
          readText(getField(reply, "last-delivered-id")),
          orNull(getField(reply, "entries-read"), Reply::asLong),
          orNull(getField(reply, "lag"), Reply::asLong));
    }
  }

  /**
   * The state of a consumer.
   *
   * @param name its name
   * @param pending how many entries it has not acknowledged
   * @param idle the time since it last tried to read or claim
   * @param inactive the time since it last got an entry, or null if it never did or the server is
   *     older than Redis 7.2
   */
  public record Consumer(String name, long pending, Duration idle, @Nullable Duration inactive) {
    static Consumer read(Reply reply) {
      Duration inactive = orNull(getField(reply, "inactive"), Replies::readDuration);
      return new Consumer(
          readText(getField(reply, "name")),
          getField(reply, "pending").asLong(),
          readDuration(getField(reply, "idle")),
          inactive == null || inactive.isNegative() ? null : inactive);
    }
  }
}
