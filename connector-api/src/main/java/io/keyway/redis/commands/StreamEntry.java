package io.keyway.redis.commands;

import static io.keyway.redis.commands.Replies.getElement;
import static io.keyway.redis.commands.Replies.listOf;
import static io.keyway.redis.commands.Replies.mapOf;
import static io.keyway.redis.commands.Replies.readText;

import io.keyway.redis.Codecs;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * An entry of a stream.
 *
 * @param <K> the type of fields
 * @param <V> the type of values
 * @param id its id, such as {@code 1700000000000-0}
 * @param fields its fields and values; none if it is still pending but has been deleted or trimmed
 */
public record StreamEntry<K, V>(String id, Map<K, V> fields) {
  static <K, V> StreamEntry<K, V> read(Codecs<K, V> codecs, Reply reply) {
    String id = readText(getElement(reply, 0));
    Reply namesAndValues = getElement(reply, 1);
    Map<K, V> fields;
    try {
      fields = mapOf(codecs::key, codecs::value).apply(namesAndValues);
    } catch (RedisException e) {
      throw new RedisException(
          e.reason(), true, "the stream entry " + id + ": " + e.getMessage(), e.getCause());
    }
    if (!namesAndValues.isNull() && 2 * fields.size() < namesAndValues.asList().size()) {
      throw new RedisException(
          Reason.UNEXPECTED_REPLY,
          true,
          "the stream entry %s repeats a field name, which a Map cannot hold. Read it with execute()."
              .formatted(id));
    }
    return new StreamEntry<>(id, fields);
  }

  /** Redis 6.2 answers a claim of a deleted entry with a null, which later servers leave out. */
  static <K, V> Function<Reply, List<StreamEntry<K, V>>> listReader(Codecs<K, V> codecs) {
    return reply -> {
      List<Reply> entries = listOf(reply, entry -> entry);
      entries.removeIf(Reply::isNull);
      return listOf(Reply.of(entries), entry -> read(codecs, entry));
    };
  }

  /** Omits the stored values. */
  @Override
  public String toString() {
    return "StreamEntry[id=" + id + ", " + fields.size() + " fields]";
  }
}
