package io.keyway.redis.toolkit.internal.lock;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.Message;
import io.keyway.redis.MessageListener;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Subscription;
import io.keyway.redis.Topic;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.spi.ExtensionContext.ScheduledTask;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * The threads of one factory that wait for a lock's release message, in one FIFO queue per channel.
 * They share one subscription, which closes {@code IDLE_TIMEOUT} after the last waiter leaves.
 *
 * <p>Only the head of a queue calls Redis, so the cost of a release does not depend on the number
 * of waiters. It is signalled by a message, by a gap in the messages, and on becoming the head. A
 * signal persists until the waiter next waits, so one that arrives during its call is not lost.
 */
public final class LockWaitQueue implements MessageListener<byte[]> {
  /** Avoids a new socket for each contention of an occasionally contended lock. */
  private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(2);

  private final ExtensionContext context;

  /** Changed only under this object's monitor, which also guards the fields below. */
  private final Map<String, ChannelQueue> queuesByChannel = new ConcurrentHashMap<>();

  private @Nullable Subscription subscription;
  private @Nullable ScheduledTask idleCloseTask;

  public LockWaitQueue(ExtensionContext context) {
    this.context = context;
  }

  boolean hasWaiters(String channel) {
    return queuesByChannel.containsKey(channel);
  }

  /** Appends a waiter to the channel's queue. {@code caller} opens the subscription if needed. */
  synchronized Waiter addWaiter(String channel, CallerContext caller) {
    if (subscription == null) {
      subscription = caller.openSubscription(this);
    }
    Subscription sharedSubscription = subscription;
    ChannelQueue queue =
        queuesByChannel.computeIfAbsent(
            channel, _ -> new ChannelQueue(Topic.channel(channel), sharedSubscription));
    Waiter waiter = new Waiter(queue);
    queue.waiters.add(waiter);
    return waiter;
  }

  private synchronized void removeWaiter(Waiter waiter) {
    ChannelQueue queue = waiter.queue;
    boolean wasHead = waiter.isHead();
    queue.waiters.remove(waiter);
    if (queue.waiters.isEmpty()) {
      // Under the monitor, so that it reaches the event loop before a new queue's add().
      queue.subscription.remove(queue.topic);
      queuesByChannel.remove(queue.topic.name());
      scheduleCloseIfIdle();
    } else if (wasHead) {
      queue.signalHead();
    }
  }

  private void scheduleCloseIfIdle() {
    if (!queuesByChannel.isEmpty()) {
      return;
    }
    if (idleCloseTask != null) {
      idleCloseTask.cancel();
    }
    try {
      idleCloseTask = context.schedule(IDLE_TIMEOUT, this::closeIfIdle);
    } catch (RedisException _) {
      // The factory is closed, and so is the subscription.
    }
  }

  private synchronized void closeIfIdle() {
    if (queuesByChannel.isEmpty() && subscription != null) {
      subscription.close();
      subscription = null;
    }
  }

  @Override
  public synchronized void onMessage(Message<byte[]> message) {
    ChannelQueue queue = queuesByChannel.get(message.channel());
    if (queue != null) {
      queue.signalHead();
    }
  }

  @Override
  public synchronized void onGap(Gap cause) {
    queuesByChannel.values().forEach(ChannelQueue::signalHead);
  }

  private static final class ChannelQueue {
    final Topic topic;
    final Subscription subscription;
    final Queue<Waiter> waiters = new ArrayDeque<>();
    volatile boolean subscribed;

    ChannelQueue(Topic topic, Subscription subscription) {
      this.topic = topic;
      this.subscription = subscription;
    }

    void signalHead() {
      waiters.element().signals.release();
    }
  }

  /** One thread's entry in a queue. Closing it removes it. */
  final class Waiter implements ExtensionContext.Resource, AutoCloseable {
    private final ChannelQueue queue;
    private final Semaphore signals = new Semaphore(0);

    private Waiter(ChannelQueue queue) {
      this.queue = queue;
    }

    boolean isHead() {
      synchronized (LockWaitQueue.this) {
        return queue.waiters.peek() == this;
      }
    }

    /** Returns once the server has confirmed the subscription. Only the head may call it. */
    void ensureSubscribed() {
      if (!queue.subscribed) {
        queue.subscription.add(queue.topic);
        queue.subscribed = true;
      }
    }

    /** Returns when signalled, or after {@code timeoutNanos}. */
    void awaitSignal(long timeoutNanos) {
      try {
        if (signals.tryAcquire(timeoutNanos, NANOSECONDS)) {
          signals.drainPermits();
        }
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
        throw new RedisException(Reason.INTERRUPTED, false, "the wait for a lock was interrupted");
      }
    }

    /** Only wakes the thread, which then finds its scope closed. */
    @Override
    public void onScopeClosed() {
      signals.release();
    }

    @Override
    public void close() {
      removeWaiter(this);
    }
  }
}
