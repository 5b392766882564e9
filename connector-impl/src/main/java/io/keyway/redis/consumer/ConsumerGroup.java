package io.keyway.redis.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyway.redis.Codec;
import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import io.keyway.redis.client.Client;
import io.keyway.redis.client.ClientConnection;
import io.keyway.redis.commands.StreamInfo;
import io.keyway.redis.config.Setting;
import io.keyway.redis.messaging.DelayedMessages;
import io.keyway.redis.messaging.StreamKeys;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One consumer's operations on a stream's consumer group. Each is atomic and documented in its
 * script. The two that read entries are for a single thread; the other methods are thread-safe.
 */
final class ConsumerGroup {
  private static final System.Logger LOG = SafeLogger.getLogger(ConsumerGroup.class.getName());
  private static final Codecs<String, byte[]> BINARY = new Codecs<>(Codec.STRING, Codec.BYTES);

  /** If the server reports no lag, entries are counted up to this limit. */
  private static final int MAX_COUNTED_LAG = 1000;

  private static final Script JOIN = loadScript("join.lua");
  private static final Script FAIL = loadScript("fail.lua");
  private static final Script TAKE_RETRY = loadScript("take-retry.lua");
  private static final Script RENEW = loadScript("renew.lua");
  private static final Script RECLAIM = loadScript("reclaim.lua");
  private static final Script TRIM = loadScript("trim.lua");
  private static final Script COUNT_AFTER = loadScript("count-after.lua");
  private static final Script TIME = loadScript("time.lua");
  private static final Script LEAVE = loadScript("leave.lua");

  /**
   * An entry that is due for redelivery, or else the time until the next one is due.
   *
   * @param released whether the entry was released or reclaimed, and so precedes all unread ones
   */
  record Retry(@Nullable ConsumedEntry entry, boolean released, long waitMillis) {}

  private final Client client;
  private final StreamOptions options;
  private final DeliveryCounters counters;
  private final String consumerName;
  private final String deadLetterKey;
  private final List<String> keys;
  private final Command<Boolean> moveDueCommand;

  /** For non-blocking commands. It never takes a lease, so it outlives any socket. */
  private final RedisConnection sharedConnection;

  private @Nullable ClientConnection readConnection;

  ConsumerGroup(Client client, StreamOptions options, String beanName, DeliveryCounters counters) {
    StreamKeys streamKeys = StreamKeys.of(options.stream());
    this.client = client;
    this.options = options;
    this.counters = counters;
    this.consumerName = beanName + "-" + UUID.randomUUID();
    this.deadLetterKey = streamKeys.deadLetters(options.group());
    this.keys =
        new ArrayList<>(
            List.of(options.stream(), streamKeys.retries(options.group()), deadLetterKey));
    if (options.typed()) {
      keys.add(streamKeys.ordering(options.group()));
    }
    this.moveDueCommand = DelayedMessages.to(options.stream()).moveDue();
    this.sharedConnection = new ClientConnection(client);
  }

  /** Creates the group at {@code position} unless it exists. Returns its last delivered id. */
  String createIfAbsent(String position, boolean joinedBefore) {
    List<Reply> reply =
        runScript(buildScriptCall(JOIN).arg(position).arg(joinedBefore ? 1 : 0)).asList();
    String lastDeliveredId = Codecs.STRINGS.value(reply.getFirst());
    if (!reply.get(1).isNull()) {
      LOG.log(
          Level.WARNING,
          "The group %s %s the stream %s, and receives only entries with an id above %s"
              .formatted(
                  options.group(), reply.get(1).asString(), options.stream(), lastDeliveredId));
    }
    return lastDeliveredId;
  }

  /** Reads up to {@code count} new entries, blocking up to {@code waitMillis} for the first. */
  List<ConsumedEntry> readEntries(int count, long waitMillis) {
    var command = BINARY.command("XREADGROUP").arg("GROUP").arg(options.group()).arg(consumerName);
    command.arg("COUNT").arg(count);
    if (waitMillis > 0) {
      command.arg("BLOCK").arg(waitMillis);
    }
    command.arg("STREAMS").key(options.stream()).arg(">");
    return executeRead(command.returning(this::parseEntries));
  }

  /** Reads one entry, or returns null if it has been deleted. */
  @Nullable ConsumedEntry readEntry(String id, long deliveryCount) {
    var command = BINARY.command("XRANGE").key(options.stream()).arg(id).arg(id);
    List<Reply> entries = executeRead(command.returning(Reply::asList));
    return entries.isEmpty()
        ? null
        : ConsumedEntry.parse(entries.getFirst(), deliveryCount, options);
  }

  /** Uses a lease, so that a large reply delays no acknowledgement or renewal. */
  private <T> T executeRead(Command<T> command) {
    if (readConnection != null && readConnection.holdsOutdatedLease()) {
      readConnection.close();
      readConnection = null;
    }
    var connection = readConnection != null ? readConnection : new ClientConnection(client);
    readConnection = connection;
    try {
      connection.awaitLease(client.settings().get(Setting.ACQUIRE_TIMEOUT));
      return connection.execute(command);
    } catch (RuntimeException | OutOfMemoryError e) {
      readConnection = null; // A lease is unusable once its socket has closed.
      connection.discardConnection();
      throw e;
    }
  }

  private List<ConsumedEntry> parseEntries(Reply streams) {
    if (streams.isNull()) {
      return List.of();
    }
    Reply nameAndEntries = streams.type() == Reply.Type.MAP ? streams : streams.asList().getFirst();
    List<ConsumedEntry> entries = new ArrayList<>();
    for (Reply entry : nameAndEntries.asList().get(1).asList()) {
      entries.add(ConsumedEntry.parse(entry, 1, options));
    }
    return entries;
  }

  Retry takeRetry(boolean omitFields) {
    Reply reply =
        runScript(buildScriptCall(TAKE_RETRY).arg(options.maxDeliveries()).arg(omitFields ? 1 : 0));
    if (reply.type() == Reply.Type.ARRAY) {
      List<Reply> parts = reply.asList();
      var entry = ConsumedEntry.parse(reply, parts.get(2).asLong(), options);
      return new Retry(entry, parts.get(3).asLong() == 0, 0);
    }
    return new Retry(null, false, reply.isNull() ? Long.MAX_VALUE : reply.asLong());
  }

  void acknowledge(Collection<String> ids) {
    sharedConnection.xack(options.stream(), options.group(), ids);
  }

  void recordFailure(ConsumedEntry entry, DeliveryFailure failure) {
    long delayMillis = options.computeRetryDelayMillis(entry.deliveryCount());
    int maxDeliveries = failure.permanent() ? 0 : options.maxDeliveries();
    var call = buildScriptCall(FAIL).arg(entry.id()).arg(maxDeliveries).arg(delayMillis);
    // Not strict: rejecting an unpaired surrogate in the reason would block the consumer.
    runScript(call.arg(failure.reason().getBytes(UTF_8)), " after " + failure.exceptionClass());
  }

  /** Resets the idle time of {@code ids}, and releases this consumer's other pending entries. */
  void renewAndReleaseOthers(Collection<String> ids) {
    runScript(buildScriptCall(RENEW).args(ids));
  }

  void reclaimIdleEntries() {
    runScript(buildScriptCall(RECLAIM).arg(options.claimAfter().toMillis()));
  }

  void trimAcknowledged() {
    runScript(buildScriptCall(TRIM));
  }

  /** Moves some delayed messages into the stream, and returns whether more are due. */
  boolean moveDue() {
    return sharedConnection.execute(moveDueCommand);
  }

  void removeConsumer() {
    runScript(buildScriptCall(LEAVE));
  }

  long fetchServerTimeMillis() {
    return runScript(buildScriptCall(TIME)).asLong();
  }

  String getStreamKey() {
    return options.stream();
  }

  long countPending() {
    return fetchGroupInfo().pending();
  }

  long countLag() {
    StreamInfo.Group info = fetchGroupInfo();
    return info.lag() != null
        ? info.lag()
        : runScript(buildScriptCall(COUNT_AFTER).arg(info.lastDeliveredId()).arg(MAX_COUNTED_LAG))
            .asLong();
  }

  long countDeadLetters() {
    return sharedConnection.xlen(deadLetterKey);
  }

  private StreamInfo.Group fetchGroupInfo() {
    return sharedConnection.xinfoGroups(options.stream()).stream()
        .filter(each -> each.name().equals(options.group()))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("no consumer group " + options.group()));
  }

  Command.Builder<String, byte[]> buildScriptCall(Script script) {
    var command = BINARY.command("EVAL").script(script).arg(keys.size()).keys(keys);
    return command.arg(options.group()).arg(consumerName);
  }

  Reply runScript(Command.Builder<?, ?> script) {
    return runScript(script, "");
  }

  /** Returns the script's result, and records the dropped and dead-lettered entries it reports. */
  private Reply runScript(Command.Builder<?, ?> script, String logSuffix) {
    List<Reply> reply = sharedConnection.execute(script.returning(Reply::asList));
    counters.dropped().add(reply.get(1).asLong());
    for (Reply deadLetterId : reply.get(2).asList()) {
      counters.deadLettered().increment();
      LOG.log(
          Level.WARNING,
          "Moved the undeliverable entry "
              + deadLetterId.asString()
              + " to "
              + deadLetterKey
              + logSuffix);
    }
    if (!reply.get(3).isNull()) {
      LOG.log(
          Level.WARNING,
          deadLetterKey + " rejected an entry, which stays pending: " + reply.get(3).asString());
    }
    return reply.getFirst();
  }

  static Script loadScript(String name) {
    return Script.fromResource(ConsumerGroup.class, "group.lua", name);
  }
}
