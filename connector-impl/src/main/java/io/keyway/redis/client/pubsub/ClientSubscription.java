package io.keyway.redis.client.pubsub;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Subscription;
import io.keyway.redis.Topic;
import io.keyway.redis.config.Setting;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;

/** The application's handle to a subscription: submits changes to the event loop and waits. */
public final class ClientSubscription implements Subscription {
  private final Subscriptions owner;
  private final MessageBacklog backlog;
  final SubscriptionReconciler reconciler;

  ClientSubscription(
      Subscriptions owner, MessageBacklog backlog, SubscriptionReconciler reconciler) {
    this.owner = owner;
    this.backlog = backlog;
    this.reconciler = reconciler;
  }

  @Override
  public void add(Topic... topics) {
    IoThread.checkMayBlock("adding a topic");
    add(List.of(topics));
  }

  void add(List<Topic> topics) {
    addAndWait(topics, reconciler::add);
  }

  /** Adds the topics wherever a server confirms them, and retries the rest in the background. */
  public void addWithRetry(List<Topic> topics) {
    try {
      addAndWait(topics, reconciler::addWithRetry);
    } catch (RedisException _) {
      // The reconciler logs the cause, and reports a gap when the topics are confirmed.
    }
  }

  private void addAndWait(
      List<Topic> topics, BiConsumer<List<Topic>, CompletableFuture<Void>> addOperation) {
    if (topics.isEmpty()) {
      return;
    }
    Duration timeout = owner.settings.get(Setting.COMMAND_TIMEOUT);
    if (reconciler.needsToConnect()) {
      timeout = timeout.plus(owner.settings.get(Setting.CONNECT_TIMEOUT));
    }
    CompletableFuture<Void> confirmed = new CompletableFuture<>();
    if (!owner.io.execute(() -> addOperation.accept(topics, confirmed))) {
      throw Failure.CLIENT_CLOSED.toException();
    }
    awaitConfirmation(confirmed, Deadline.after(timeout));
  }

  /** A timeout or interrupt races with the confirmation. The first to complete the future wins. */
  private static void awaitConfirmation(CompletableFuture<Void> confirmed, Deadline deadline) {
    try {
      confirmed.get(deadline.remainingNanos(), NANOSECONDS);
    } catch (TimeoutException e) {
      failAdd(
          confirmed, Reason.TIMEOUT, "the server did not confirm the topics within " + deadline);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      failAdd(confirmed, Reason.INTERRUPTED, "subscribing was interrupted");
    } catch (ExecutionException e) {
      // Thrown below.
    }
    try {
      confirmed.join();
    } catch (CompletionException e) {
      throw Failure.of(e).toException();
    }
  }

  private static void failAdd(CompletableFuture<Void> confirmed, Reason reason, String message) {
    confirmed.completeExceptionally(new Failure(reason, message).toException());
  }

  @Override
  public void remove(Topic... topics) {
    List<Topic> removed = List.of(topics);
    owner.io.execute(() -> reconciler.remove(removed));
  }

  void retryNow() {
    owner.io.execute(reconciler::retryNow);
  }

  boolean isInterrupted() {
    return reconciler.isInterrupted();
  }

  @Override
  public void close() {
    backlog.close();
    owner.io.execute(reconciler::close);
    owner.unregister(this);
  }

  @Override
  public boolean closeAndWait(Duration timeout) {
    long timeoutNanos = Deadline.nanos(timeout);
    IoThread.checkMayBlock("closeAndWait()");
    if (backlog.isCalledByListener()) {
      throw Failure.refused("a listener cannot wait for itself. Use close().");
    }
    close();
    return backlog.awaitTermination(timeoutNanos);
  }
}
