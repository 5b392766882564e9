package io.keyway.redis.client.pubsub;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.config.Setting;
import io.keyway.redis.topology.Cluster;
import io.keyway.redis.util.Deadline;
import java.util.List;

/**
 * Refreshes the slot map while a client has subscriptions, and has them follow it. A subscriber
 * gets no redirect when its node leaves the cluster or another becomes a primary. Confined to the
 * event loop.
 */
final class SlotMapPoller {
  private static final long INTERVAL_NANOS = SECONDS.toNanos(5);

  /** Shorter, because every failover interrupts keyspace notifications. */
  private static final long NOTIFICATION_INTERVAL_NANOS = SECONDS.toNanos(1);

  private final Subscriptions subscriptions;
  private final Cluster cluster;
  private final long heartbeatIntervalNanos;
  private boolean running;

  SlotMapPoller(Subscriptions subscriptions, Cluster cluster) {
    this.subscriptions = subscriptions;
    this.cluster = cluster;
    this.heartbeatIntervalNanos =
        Deadline.nanos(subscriptions.settings.get(Setting.HEARTBEAT_INTERVAL));
  }

  /** Starts polling, which stops when no subscription is open. */
  void start() {
    if (!running) {
      running = true;
      schedulePoll(NOTIFICATION_INTERVAL_NANOS);
    }
  }

  private void schedulePoll(long intervalNanos) {
    subscriptions.io.schedule(Math.min(intervalNanos, heartbeatIntervalNanos), this::poll);
  }

  private void poll() {
    running = !subscriptions.listReconcilers().isEmpty();
    if (running) {
      var _ = cluster.refresh().whenCompleteAsync((_, _) -> onRefresh(), subscriptions.io::execute);
    }
  }

  private void onRefresh() {
    List<SubscriptionReconciler> reconcilers = subscriptions.listReconcilers();
    boolean hasNotifications =
        reconcilers.stream().anyMatch(SubscriptionReconciler::needsEveryPrimary);
    schedulePoll(hasNotifications ? NOTIFICATION_INTERVAL_NANOS : INTERVAL_NANOS);
    reconcilers.forEach(SubscriptionReconciler::followSlotMap);
  }
}
