package io.keyway.redis.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.Command;
import io.keyway.redis.Message;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.Topic;
import io.keyway.redis.config.Address;
import io.keyway.redis.config.ReadFrom;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.pool.Node;
import io.keyway.redis.transport.Endpoint;
import io.keyway.redis.transport.PushClassifier;
import io.keyway.redis.transport.subscriber.PubSubFrames;
import io.keyway.redis.transport.subscriber.SubscriberSocket;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tracks one sentinel's view of the primary. An event has no epoch, so it only triggers a query. At
 * most one query is in flight. Confined to the event loop.
 */
final class SentinelLink implements PushClassifier {
  private static final System.Logger LOG = SafeLogger.getLogger(SentinelLink.class.getName());

  /** The sentinel that leads a failover sends the first of these long before the second. */
  private static final List<Topic> EVENTS =
      Stream.of("+promoted-slave", "+switch-master", "+slave", "+sdown", "-sdown")
          .map(Topic::channel)
          .toList();

  /** No event signals that a replica has caught up, so a subscribed sentinel is polled too. */
  private static final long POLL_INTERVAL_NANOS = SECONDS.toNanos(5);

  private static final long UNSUBSCRIBED_POLL_INTERVAL_NANOS = SECONDS.toNanos(1);

  private final Node node;
  private final Settings settings;
  private final String masterName;
  private final Runnable onReport;

  private @Nullable SentinelReport report;
  private @Nullable Failure failure;
  private @Nullable SubscriberSocket eventSocket;
  private boolean subscribed;
  private boolean queryInFlight;
  private boolean queryAgain;
  private long lastQueryNanos;
  private boolean warned;
  private boolean closed;

  /** Calls {@code onReport} after each query, successful or not. */
  SentinelLink(Endpoint endpoint, Runnable onReport) {
    this.node = new Node(endpoint);
    this.settings = endpoint.settings();
    this.masterName = settings.get(Setting.SENTINEL_MASTER);
    this.onReport = onReport;
  }

  /** Returns the last report, unless a query has failed since. */
  @Nullable SentinelReport report() {
    return report;
  }

  @Nullable Failure failure() {
    return failure;
  }

  boolean hasResult() {
    return report != null || failure != null;
  }

  void clearFailure() {
    failure = null;
  }

  boolean isPollDue(long nowNanos) {
    long intervalNanos = subscribed ? POLL_INTERVAL_NANOS : UNSUBSCRIBED_POLL_INTERVAL_NANOS;
    return !isQueryInFlight() && nowNanos - lastQueryNanos >= intervalNanos;
  }

  /** A query has its own timeout, so it is overdue only if a full heap has lost its outcome. */
  private boolean isQueryInFlight() {
    long timeoutNanos = Deadline.nanos(settings.get(Setting.CONNECT_TIMEOUT));
    return queryInFlight && (System.nanoTime() - lastQueryNanos) / 2 <= timeoutNanos;
  }

  // Queries

  /** Queries now, or after the query in flight, whose reply may predate the trigger. */
  void querySentinel() {
    queryAgain = isQueryInFlight();
    if (queryAgain || closed) {
      return;
    }
    queryInFlight = true;
    lastQueryNanos = System.nanoTime();
    Deadline deadline = Deadline.after(settings.get(Setting.CONNECT_TIMEOUT));
    // During a failover its leader gives the new epoch with the old address in MASTER. So the
    // address is queried separately, and afterwards: it is then never older than the epoch.
    CompletableFuture<Reply> master = sendSubcommand("MASTER", deadline);
    CompletableFuture<Reply> address = sendSubcommand("GET-MASTER-ADDR-BY-NAME", deadline);
    CompletableFuture<Reply> replicas =
        settings.get(Setting.READ_FROM) == ReadFrom.REPLICA
            ? sendSubcommand("REPLICAS", deadline)
            : CompletableFuture.completedFuture(Reply.of(List.of()));
    var _ =
        CompletableFuture.allOf(master, address, replicas)
            .thenApply(_ -> parseReport(master.join(), address.join(), replicas.join()))
            .whenCompleteAsync(this::onQueryComplete, node.endpoint().io()::execute);
  }

  private CompletableFuture<Reply> sendSubcommand(String subcommand, Deadline deadline) {
    return node.sendInternal(Command.of("SENTINEL", subcommand, masterName), deadline);
  }

  private SentinelReport parseReport(Reply master, Reply address, Reply replicas) {
    if (address.isNull()) {
      throw createQueryException("monitors no primary of that name. Check sentinelMaster.");
    }
    if (address.isError()) {
      throw createQueryException(
          "answered " + address + ". Check topology, and what sentinelUsername may do.");
    }
    return SentinelReport.of(master, address, replicas, settings.get(Setting.ADDRESS_MAP));
  }

  private RedisException createQueryException(String detail) {
    return new RedisException(
        Reason.CONNECT_FAILED, false, node.endpoint().address() + " " + detail);
  }

  private void onQueryComplete(@Nullable SentinelReport newReport, @Nullable Throwable thrown) {
    queryInFlight = false;
    if (closed) {
      return;
    }
    report = newReport;
    failure = thrown == null ? null : Failure.of(thrown).withoutCause();
    if (failure != null && !warned) {
      LOG.log(Level.WARNING, "Cannot use a sentinel of " + masterName + ": " + failure.message());
    } else if (failure == null && warned) {
      Address address = node.endpoint().address();
      LOG.log(
          Level.INFO, "The sentinel of " + masterName + " at " + address + " is responding again");
    }
    warned = failure != null;
    if (newReport != null && eventSocket == null) {
      subscribeToEvents();
    }
    if (queryAgain) {
      querySentinel();
    }
    onReport.run();
  }

  // Events

  private void subscribeToEvents() {
    try {
      eventSocket =
          new SubscriberSocket(
              node.endpoint(), this, (_, _) -> {}, (_, _) -> onEventSocketClosed());
    } catch (RedisException _) {
      return; // Retried after the next successful query.
    }
    eventSocket.send(
        PubSubFrames.buildSubscribeCommands(EVENTS),
        outcome -> {
          if (outcome.failure() == null) {
            subscribed = outcome.replies().stream().noneMatch(Reply::isError);
            querySentinel(); // Events before the subscription were missed.
          }
        });
  }

  private void onEventSocketClosed() {
    eventSocket = null;
    subscribed = false;
  }

  @Override
  public boolean tryConsume(Reply frame) {
    Message<byte[]> event = PubSubFrames.parseMessage(frame);
    if (event != null
        && List.of(new String(event.value(), UTF_8).split(" ", -1)).contains(masterName)) {
      node.endpoint().io().execute(this::querySentinel);
    }
    return event != null || PubSubFrames.isUnrelatedPush(frame);
  }

  @Override
  public void onOversized(String limit) {
    node.endpoint().io().execute(this::querySentinel);
  }

  void close() {
    closed = true;
    node.close();
  }
}
