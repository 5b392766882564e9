package io.keyway.redis.client.pubsub;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Codec;
import io.keyway.redis.MessageListener;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Topic;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.topology.Cluster;
import io.keyway.redis.topology.Topology;
import io.keyway.redis.util.Failure;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The open subscriptions of one client. It is thread-safe. */
public final class Subscriptions {
  /** Each component is explained in {@link io.keyway.redis.Diagnostics}. */
  public record Counts(int open, int interrupted, long dropped, long undecodable) {}

  final Settings settings;
  final IoThread io;

  private final Topology topology;
  private final @Nullable SlotMapPoller poller;
  private final LongAdder dropped = new LongAdder();
  private final LongAdder undecodable = new LongAdder();

  // Guarded by this.
  private final Set<ClientSubscription> open = new HashSet<>();
  private boolean closed;

  public Subscriptions(Settings settings, IoThread io, Topology topology) {
    this.settings = settings;
    this.io = io;
    this.topology = topology;
    this.poller = topology instanceof Cluster cluster ? new SlotMapPoller(this, cluster) : null;
    topology.setPrimaryChangeListener(this::retryNow);
  }

  /** Returns a confirmed subscription whose listener runs on the executor. */
  public <T> ClientSubscription open(
      Collection<Topic> topics, Codec<T> codec, MessageListener<T> listener, Executor executor) {
    IoThread.checkMayBlock("subscribe()");
    List<Topic> initialTopics = List.copyOf(topics);
    var decoding =
        new DecodingListener<>(
            requireNonNull(codec, "codec"), requireNonNull(listener, "listener"), undecodable);
    MessageBacklog backlog = new MessageBacklog(decoding, executor, settings, dropped);
    var subscription =
        new ClientSubscription(this, backlog, new SubscriptionReconciler(topology, io, backlog));
    register(subscription);
    try {
      subscription.add(initialTopics);
      return subscription;
    } catch (RuntimeException | Error e) {
      subscription.close();
      throw e;
    }
  }

  private synchronized void register(ClientSubscription subscription) {
    if (closed) {
      throw Failure.CLIENT_CLOSED.toException();
    }
    int limit = settings.get(Setting.MAX_SUBSCRIPTIONS);
    if (open.size() >= limit) {

      throw new Failure(
              Reason.LIMIT_EXCEEDED,
              "all of maxSubscriptions (%s) are open. Close some, or add several topics to one."
                  .formatted(limit))
          .toException();
    }
    open.add(subscription);
    if (poller != null) {
      io.execute(poller::start);
    }
  }

  synchronized List<SubscriptionReconciler> listReconcilers() {
    return open.stream().map(subscription -> subscription.reconciler).toList();
  }

  private synchronized void retryNow() {
    open.forEach(ClientSubscription::retryNow);
  }

  synchronized void unregister(ClientSubscription subscription) {
    open.remove(subscription);
  }

  public synchronized Counts counts() {
    int interrupted = (int) open.stream().filter(ClientSubscription::isInterrupted).count();
    return new Counts(open.size(), interrupted, dropped.sum(), undecodable.sum());
  }

  /** Closes every subscription, and opens no more. */
  public synchronized void close() {
    closed = true;
    List.copyOf(open).forEach(ClientSubscription::close);
  }
}
