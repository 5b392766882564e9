package io.keyway.redis.toolkit.internal.cache;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import io.keyway.redis.messaging.StreamKeys;
import io.keyway.redis.toolkit.internal.keys.Namespace;
import java.time.Duration;
import java.util.List;

/** Builds the commands for one cache's pending writes. This is a stored format. */
final class WriteBacklog {
  private static final Script SCRIPT = Script.fromResource(WriteBacklog.class, "write-behind.lua");

  /** The payload of the message for the queue's head. Any other is the key of a retried write. */
  private static final String BATCH_PAYLOAD = "batch";

  /** In place of a digest, for a write that must be retried. */
  private static final String FAILED = "failed";

  /** For how long Redis keeps the values that a stalled writer may overwrite. */
  static final Duration WRITTEN_TTL = Duration.ofHours(1);

  /** One delivery of a message. {@code token} tells it from the message's other deliveries. */
  record Delivery(String messageId, String payload, String token) {
    boolean isBatch() {
      return payload.equals(BATCH_PAYLOAD);
    }
  }

  /** {@code key} is the entry's Redis key. {@code value} is null if it was deleted from Redis. */
  record PendingWrite(String key, Reply value, String digest) {}

  final String streamName;
  final String streamKey;

  WriteBacklog(String factoryNamespace, CacheDefinition cache) {
    String prefix = cache.stats().keyPrefix;
    this.streamName =
        "cache.%s.%s.writes"
            .formatted(
                Namespace.parseEscapedName(prefix).replace(".", "%2E"),
                prefix.substring(prefix.indexOf('{') + 1, prefix.length() - 1));
    this.streamKey = StreamKeys.ofTyped(factoryNamespace, streamName).stream();
  }

  /** The command returns false if {@code maxBacklog} other keys are pending. */
  Command<Boolean> buildCheckCapacity(CacheEntry entry, int maxBacklog) {
    return beginEval("check").arg(entry.key()).arg(maxBacklog).returning(Reply::asBoolean);
  }

  /** The command returns false, and adds nothing, if {@code maxBacklog} other keys are pending. */
  Command<Boolean> buildAdd(CacheEntry entry, int maxBacklog, byte[] value) {
    return beginEval("add")
        .arg(entry.key())
        .arg(maxBacklog)
        .value(value)
        .returning(Reply::asBoolean);
  }

  Command<List<PendingWrite>> buildRead(Delivery delivery, int batchSize) {
    return beginDelivery("read", delivery)
        .arg(batchSize)
        .returning(reply ->
            reply.asList().stream()
                .map(Reply::asList)
                .map(fields ->
                    new PendingWrite(
                        requireNonNull(fields.get(0).asString()),
                        fields.get(1),
                        requireNonNull(fields.get(2).asString())))
                .toList());
  }

  Command<Long> buildComplete(Delivery delivery, List<PendingWrite> writes, boolean succeeded) {
    Command.Builder<String, byte[]> command = beginDelivery("complete", delivery);
    writes.forEach(write -> command.arg(write.key()).arg(succeeded ? write.digest() : FAILED));
    return command.returning(Reply::asLong);
  }

  Command<List<Reply>> buildReadValues(List<CacheEntry> entries) {
    return CacheEntry.BINARY
        .command("HMGET")
        .key(getValuesKey())
        .keys(entries.stream().map(CacheEntry::key).toList())
        .returning(Reply::asList);
  }

  Command<Long> buildCount() {
    return Command.named("HLEN").key(getValuesKey()).returning(Reply::asLong);
  }

  private String getValuesKey() {
    return streamKey + ":values";
  }

  private Command.Builder<String, byte[]> beginDelivery(String operation, Delivery delivery) {
    return beginEval(operation)
        .arg(delivery.messageId())
        .arg(delivery.isBatch() ? "" : delivery.payload())
        .arg(delivery.token());
  }

  private Command.Builder<String, byte[]> beginEval(String operation) {
    List<String> keys =
        List.of(
            streamKey,
            getValuesKey(),
            streamKey + ":queue",
            streamKey + ":batch",
            streamKey + ":retries",
            streamKey + ":writers",
            streamKey + ":written");
    return CacheEntry.BINARY
        .command("EVAL")
        .script(SCRIPT)
        .arg(keys.size())
        .keys(keys)
        .arg(operation);
  }
}
