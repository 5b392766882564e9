package io.keyway.redis.client.pubsub;

import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.Topic;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.pool.Node;
import io.keyway.redis.topology.Topology;
import io.keyway.redis.transport.subscriber.SubscriberSocket.Outcome;
import io.keyway.redis.util.Failure;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the servers subscribed to one subscription's topics, across reconnects. Event loop only.
 *
 * <p>A topic joins {@link #topics} when a server confirms it while the caller is still waiting. If
 * it is lost later, it is resubscribed with the backoff of a {@link ReconnectState} until that
 * succeeds or it is removed. Without topics nothing reconnects until the next {@link #add}.
 */
@SuppressWarnings("FutureReturnValueIgnored") // An outcome is a value, also if it is a failure.
final class SubscriptionReconciler {
  static final Failure CLOSED = new Failure(Reason.CLOSED, "the subscription is closed");
  private static final Failure LOST_DURING_ADD =
      new Failure(Reason.CONNECTION_LOST, "a topic was lost before all were confirmed");

  private static final Failure NEW_PRIMARY =
      new Failure(Reason.REDIRECTED, "the cluster has a new primary");

  private final IoThread io;
  private final MessageBacklog backlog;
  private final TopicRouter router;
  private final SubscriberSockets sockets;
  private final Set<Topic> topics = new HashSet<>();

  /** How many additions of each topic await their reply. */
  private final Map<Topic, Integer> pendingAddCounts = new HashMap<>();

  /** The topics that were lost, and wait for the next attempt. */
  private final Set<Topic> lostTopics = new LinkedHashSet<>();

  /** Resubscribe attempts that await their reply, and those of them that have connected. */
  private int pendingAttemptCount;

  private final Set<Object> connectedAttempts = new HashSet<>();
  private boolean gapPending;
  private IoThread.@Nullable Timer retryTimer;
  private boolean closed;

  /** Read by any thread. */
  private volatile @Nullable ReconnectState reconnectState;

  SubscriptionReconciler(Topology topology, IoThread io, MessageBacklog backlog) {
    this.io = io;
    this.backlog = backlog;
    this.router = new TopicRouter(topology);
    this.sockets = new SubscriberSockets(router, backlog, this::onLost);
  }

  boolean isInterrupted() {
    return reconnectState != null;
  }

  boolean needsToConnect() {
    return !sockets.isConnected() || isInterrupted();
  }

  /** Passes the topics, grouped by node, to {@code onRouted}, or else calls {@code onFailure}. */
  private void routeTopics(
      Collection<Topic> requested,
      Function<Topic, Collection<Node>> nodeSelector,
      boolean forceRefresh,
      Consumer<Map<Node, List<Topic>>> onRouted,
      Consumer<Failure> onFailure) {
    router.whenRoutable(
        forceRefresh,
        refreshFailure -> {
          if (closed || refreshFailure != null) {
            onFailure.accept(closed || refreshFailure == null ? CLOSED : refreshFailure);
            return;
          }
          Map<Node, List<Topic>> byNode;
          try {
            byNode = SubscriberSockets.groupByNode(requested, nodeSelector);
          } catch (RuntimeException e) {
            onFailure.accept(Failure.of(e));
            return;
          }
          onRouted.accept(byNode);
        });
  }

  // Adding and removing

  /** Adds all the topics or none. None is added if the caller fails {@code result} first. */
  void add(List<Topic> added, CompletableFuture<Void> result) {
    if (retryTimer != null && !sockets.isConnected()) {
      resubscribe(); // Skip the backoff delay: the server may be reachable again.
    }
    added.forEach(topic -> pendingAddCounts.merge(topic, 1, Integer::sum));
    tryToAdd(added, result, true);
  }

  /** As {@link #add}, but the topics stay and are retried if {@code result} fails. */
  void addWithRetry(List<Topic> added, CompletableFuture<Void> result) {
    topics.addAll(added);
    add(added, result);
  }

  private void tryToAdd(List<Topic> added, CompletableFuture<Void> result, boolean firstAttempt) {
    routeTopics(
        added,
        sockets::selectNodes,
        !firstAttempt,
        byNode ->
            subscribeAll(byNode)
                .thenAccept(outcomes -> onAddReplies(added, outcomes, result, firstAttempt)),
        failure -> completeAdd(added, failure, result));
  }

  private CompletableFuture<List<Outcome>> subscribeAll(Map<Node, List<Topic>> byNode) {
    List<CompletableFuture<Outcome>> futures = new ArrayList<>();
    byNode.forEach(
        (node, nodeTopics) -> futures.add(sockets.subscribe(node, nodeTopics, () -> {})));
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
        .thenApply(_ -> futures.stream().map(CompletableFuture::join).toList());
  }

  private void onAddReplies(
      List<Topic> added,
      List<Outcome> outcomes,
      CompletableFuture<Void> result,
      boolean firstAttempt) {
    Failure problem =
        outcomes.stream().map(Outcome::problem).filter(Objects::nonNull).findFirst().orElse(null);
    if (problem != null
        && !result.isDone()
        && outcomes.stream().allMatch(outcome -> router.isRetryable(outcome, firstAttempt))) {
      tryToAdd(added, result, false);
    } else {
      completeAdd(added, problem, result);
    }
  }

  private void completeAdd(
      List<Topic> added, @Nullable Failure failure, CompletableFuture<Void> result) {
    added.forEach(topic ->
        pendingAddCounts.computeIfPresent(topic, (_, count) -> count == 1 ? null : count - 1));
    if (failure != null) {
      result.completeExceptionally(failure.withMayHaveRun(false).toException());
    }
    if (result.complete(null)) {
      topics.addAll(added);
    } else {
      removeUnreferenced(added);
    }
    onLost(
        added.stream().filter(topic -> !sockets.isSubscribed(topic)).toList(),
        failure != null ? failure : LOST_DURING_ADD);
  }

  private void removeUnreferenced(List<Topic> candidates) {
    Predicate<Topic> inUse = topic -> topics.contains(topic) || pendingAddCounts.containsKey(topic);
    remove(candidates.stream().filter(inUse.negate()).toList());
  }

  void remove(List<Topic> removed) {
    removed.forEach(this::untrackTopic);
    // Untrack again on the reply: an earlier in-flight add may be confirmed in between.
    sockets.unsubscribe(removed, this::untrackTopic);
    updateRecoveryState();
  }

  private void untrackTopic(Topic topic) {
    topics.remove(topic);
    lostTopics.remove(topic);
  }

  // Recovering

  private void onLost(List<Topic> lost, Failure cause) {
    lost.stream().filter(topics::contains).forEach(lostTopics::add);
    if (!closed && !lostTopics.isEmpty() && retryTimer == null) {
      ReconnectState current = reconnectState;
      if (current == null) {
        current = new ReconnectState(lostTopics, cause);
        reconnectState = current;
      }
      retryTimer = io.schedule(current.nextDelayNanos(), this::resubscribe);
    }
    updateRecoveryState();
  }

  boolean needsEveryPrimary() {
    return topics.stream().anyMatch(router::needsEveryPrimary);
  }

  /** Leaves the nodes that are no longer primaries, and subscribes on new primaries as needed. */
  void followSlotMap() {
    sockets.closeObsoleteSockets();
    if (pendingAttemptCount == 0) {
      onLost(
          topics.stream()
              .filter(topic -> !pendingAddCounts.containsKey(topic))
              .filter(topic -> router.needsEveryPrimary(topic) && !sockets.isSubscribed(topic))
              .toList(),
          NEW_PRIMARY);
    }
  }

  /** Resets the backoff and retries now, because there is a new primary. */
  void retryNow() {
    ReconnectState current = reconnectState;
    if (current != null) {
      current.resetBackoff();
    }
    if (retryTimer != null) {
      resubscribe();
    }
  }

  private void resubscribe() {
    cancelRetry();
    routeTopics(
        lostTopics,
        sockets::selectMissingNodes,
        true,
        byNode -> {
          if (lostTopics.stream().anyMatch(sockets::isSubscribed)) {
            // No node is missing, as when the slots of a lost primary have moved to the others.
            backlog.pause();
            gapPending = true;
          }
          lostTopics.clear();
          pendingAttemptCount += byNode.size();
          byNode.forEach(this::resubscribeOn);
          updateRecoveryState();
        },
        failure -> onLost(List.of(), failure));
  }

  /** Pauses delivery only once connected, so that an unreachable node does not delay the others. */
  private void resubscribeOn(Node node, List<Topic> requested) {
    Object attempt = new Object();
    Runnable pause =
        () -> {
          connectedAttempts.add(attempt);
          backlog.pause();
        };
    sockets
        .subscribe(node, requested, pause)
        .thenAccept(outcome -> {
          pendingAttemptCount--;
          connectedAttempts.remove(attempt);
          onResubscribed(node, requested, outcome);
        });
  }

  private void onResubscribed(Node node, List<Topic> requested, Outcome outcome) {
    Failure problem = outcome.problem();
    List<Topic> missing =
        requested.stream().filter(topic -> !sockets.isSubscribedOn(node, topic)).toList();
    gapPending |= outcome.failure() == null && missing.size() < requested.size();
    if (problem == null) {
      updateRecoveryState();
    } else {
      if (outcome.replies().stream().anyMatch(this::requiresReconnect)) {
        sockets.closeSocket(node, problem); // Another node may be the right one by now.
      }
      onLost(outcome.failure() == null ? missing : requested, problem);
    }
    removeUnreferenced(requested);
  }

  /** NOPERM and redirects affect one topic, and must not disconnect the others. */
  private boolean requiresReconnect(Reply reply) {
    return reply.isError() && !reply.isError("NOPERM") && !router.isRedirect(reply);
  }

  /** Resumes delivery and ends the outage, each as soon as its condition holds. */
  private void updateRecoveryState() {
    boolean fullyRestored = lostTopics.isEmpty() && pendingAttemptCount == 0;
    if (connectedAttempts.isEmpty() && (fullyRestored || !sockets.hasNoTopics())) {
      backlog.resume(gapPending);
      gapPending = false;
    }
    ReconnectState ended = reconnectState;
    if (fullyRestored && ended != null) {
      cancelRetry();
      reconnectState = null;
      if (!topics.isEmpty()) {
        ended.logRecovery();
      }
    }
  }

  private void cancelRetry() {
    if (retryTimer != null) {
      retryTimer.cancel();
      retryTimer = null;
    }
  }

  void close() {
    closed = true;
    cancelRetry();
    sockets.close(CLOSED);
  }
}
