package io.keyway.redis.consumer;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Codecs;
import io.keyway.redis.RedisException;
import io.keyway.redis.Reply;
import io.keyway.redis.messaging.RejectedMessageException;
import io.keyway.redis.messaging.StreamMessage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A stream entry that this consumer has read.
 *
 * @param id its id in the stream. A replayed dead letter's message shows the original one
 * @param message null if it is another group's replayed dead letter, and is only to be acknowledged
 * @param bytes the size of its values
 * @param decodeFailure set instead of {@code message} if the fields cannot be read as a map
 */
record ConsumedEntry(
    String id,
    long deliveryCount,
    @Nullable StreamMessage message,
    long bytes,
    @Nullable RejectedMessageException decodeFailure) {
  /** A replayed dead letter starts with two fields: keyway.group and keyway.id. */
  private static final int REPLAY_HEADER_SIZE = 4;

  /** Parses the id and the fields, the first two elements of {@code reply}. */
  static ConsumedEntry parse(Reply reply, long deliveryCount, StreamOptions options) {
    String id = decodeText(reply.asList().getFirst());
    List<Reply> namesAndValues = reply.asList().get(1).asList();
    try {
      return parseFields(id, namesAndValues, deliveryCount, options);
    } catch (RedisException e) {
      // Only this entry's delivery fails, not the batch that contains it.
      return reject(id, deliveryCount, "the entry " + id + " has an undecodable field name", e);
    }
  }

  /** Returns an entry that becomes a dead letter instead of being delivered. */
  static ConsumedEntry reject(
      String id, long deliveryCount, String reason, @Nullable Throwable cause) {
    return new ConsumedEntry(
        id, deliveryCount, null, 0, new RejectedMessageException(reason, cause));
  }

  private static ConsumedEntry parseFields(
      String id, List<Reply> namesAndValues, long deliveryCount, StreamOptions options) {
    boolean replayed =
        namesAndValues.size() >= REPLAY_HEADER_SIZE
            && decodeText(namesAndValues.get(0)).equals("keyway.group")
            && decodeText(namesAndValues.get(2)).equals("keyway.id");
    if (replayed && !options.group().equals(decodeText(namesAndValues.get(1)))) {
      return new ConsumedEntry(id, deliveryCount, null, 0, null);
    }
    String originalId = replayed ? decodeText(namesAndValues.get(3)) : id;
    Map<String, byte[]> fields = new LinkedHashMap<>();
    long bytes = 0;
    for (int i = replayed ? REPLAY_HEADER_SIZE : 0; i < namesAndValues.size(); i += 2) {
      byte[] value = requireNonNull(namesAndValues.get(i + 1).asBytes());
      if (fields.put(decodeText(namesAndValues.get(i)), value) != null) {
        return reject(id, deliveryCount, "the entry " + originalId + " repeats a field name", null);
      }
      bytes += value.length;
    }
    var message = new StreamMessage(options.stream(), originalId, deliveryCount, fields);
    return new ConsumedEntry(id, deliveryCount, message, bytes, null);
  }

  private static String decodeText(Reply reply) {
    return Codecs.STRINGS.value(reply);
  }
}
