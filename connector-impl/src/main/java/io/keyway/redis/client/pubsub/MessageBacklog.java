package io.keyway.redis.client.pubsub;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.Message;
import io.keyway.redis.MessageListener;
import io.keyway.redis.MessageListener.Gap;
import io.keyway.redis.Reply;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.transport.PushClassifier;
import io.keyway.redis.transport.subscriber.PubSubFrames;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * A bounded queue that delivers messages and gaps to a listener, in order and one at a time.
 *
 * <p>The event loop never waits for the listener. When the queue is full, the newest message is
 * dropped and replaced by a gap. Adjacent gaps merge into one entry, so they need no limit.
 *
 * <p>After a reconnect the gap precedes the new socket's first message, but must not be delivered
 * until the last topic is confirmed, or a listener that reloads its state could still miss a
 * change. So {@link #pause} marks the position, and delivery stops there until {@link #resume}.
 */
final class MessageBacklog implements PushClassifier {
  private static final System.Logger LOG = SafeLogger.getLogger(MessageBacklog.class.getName());

  /** After this many entries a drain task returns its thread and is resubmitted. */
  private static final int MAX_ENTRIES_PER_DRAIN = 256;

  private sealed interface Entry {}

  private record Received(Message<byte[]> message) implements Entry {
    long bytes() {
      return (long) message.value().length + message.channel().length();
    }
  }

  private static final class Gaps implements Entry {
    final Set<Gap> causes = EnumSet.noneOf(Gap.class);
  }

  private final Executor executor;
  private final int maxMessages;
  private final int maxBytes;
  private final LongAdder dropped;
  private final CountDownLatch terminated = new CountDownLatch(1);
  private final MessageListener<byte[]> listener;
  private volatile @Nullable Thread deliveryThread;
  private volatile boolean closed;

  // Guarded by this. The listener never runs under it.
  private final ArrayDeque<Entry> entries = new ArrayDeque<>();
  private final Set<Gap> loggedCauses = EnumSet.noneOf(Gap.class);
  private @Nullable Gaps pausedAt;
  private int messageCount;
  private long byteCount;
  private boolean drainScheduled;

  MessageBacklog(
      MessageListener<byte[]> listener, Executor executor, Settings settings, LongAdder dropped) {
    this.listener = listener;
    this.executor = executor;
    this.maxMessages = settings.get(Setting.MAX_BACKLOG_MESSAGES);
    this.maxBytes = settings.get(Setting.MAX_BACKLOG_BYTES);
    this.dropped = dropped;
  }

  // Called on the event loop

  @Override
  public boolean tryConsume(Reply frame) {
    Message<byte[]> message = PubSubFrames.parseMessage(frame);
    if (message != null) {
      offer(new Received(message));
    }
    return message != null || PubSubFrames.isUnrelatedPush(frame);
  }

  private synchronized void offer(Received received) {
    if (closed) {
      return;
    }
    if (messageCount >= maxMessages) {
      dropMessage(Gap.OVERFLOW, "its backlog reached maxBacklogMessages");
    } else if (messageCount > 0 && byteCount + received.bytes() > maxBytes) {
      dropMessage(Gap.OVERFLOW, "its backlog reached maxBacklogBytes");
    } else {
      entries.add(received);
      messageCount++;
      byteCount += received.bytes();
      scheduleDrain();
    }
  }

  @Override
  public synchronized void onOversized(String limit) {
    dropMessage(Gap.OVERSIZED, limit);
  }

  private void dropMessage(Gap cause, String detail) {
    dropped.increment();
    if (loggedCauses.add(cause)) {
      LOG.log(
          Level.WARNING,
          "A subscription dropped a message: " + detail + ". Diagnostics count any further ones.");
    }
    getOrAppendGaps().causes.add(cause);
    scheduleDrain();
  }

  synchronized void pause() {
    if (pausedAt == null) {
      pausedAt = getOrAppendGaps();
    }
  }

  synchronized void resume(boolean reconnected) {
    if (pausedAt != null && reconnected) {
      pausedAt.causes.add(Gap.RECONNECTED);
    }
    pausedAt = null;
    scheduleDrain();
  }

  private Gaps getOrAppendGaps() {
    if (entries.peekLast() instanceof Gaps last) {
      return last;
    }
    Gaps gaps = new Gaps();
    entries.add(gaps);
    return gaps;
  }

  /** Requires the monitor, so that no task is submitted once {@link #close} has returned. */
  private void scheduleDrain() {
    if (!drainScheduled && hasNext()) {
      executor.execute(this::drainEntries);
      drainScheduled = true;
    }
  }

  private boolean hasNext() {
    return !closed && !entries.isEmpty() && entries.peek() != pausedAt;
  }

  // Called on the executor

  private void drainEntries() {
    deliveryThread = Thread.currentThread();
    try {
      Entry entry;
      for (int i = 0; i < MAX_ENTRIES_PER_DRAIN && (entry = pollEntry()) != null; i++) {
        switch (entry) {
          case Received(var message) -> invokeListener(() -> listener.onMessage(message));
          case Gaps gaps ->
              gaps.causes.forEach(cause -> invokeListener(() -> listener.onGap(cause)));
        }
      }
    } finally {
      finishDrain();
    }
  }

  private synchronized @Nullable Entry pollEntry() {
    Entry entry = hasNext() ? entries.remove() : null;
    if (entry instanceof Received received) {
      messageCount--;
      byteCount -= received.bytes();
    }
    return entry;
  }

  private void invokeListener(Runnable listenerMethod) {
    try {
      if (!closed) {
        listenerMethod.run();
      }
    } catch (Throwable e) {
      LOG.log(Level.WARNING, "A subscription's listener failed", e);
    }
    // Clear the interrupt flag, which would fail the next invocation's calls to Redis.
    Thread.interrupted();
  }

  private synchronized void finishDrain() {
    deliveryThread = null;
    drainScheduled = false;
    if (closed) {
      terminated.countDown();
    }
    scheduleDrain();
  }

  // Closing

  synchronized void close() {
    closed = true;
    entries.clear();
    if (deliveryThread == null) {
      terminated.countDown(); // A drain task that has not started yet finds no entries.
    }
  }

  boolean isCalledByListener() {
    return deliveryThread == Thread.currentThread();
  }

  /** Waits until it is closed and the listener has returned for the last time. */
  boolean awaitTermination(long timeoutNanos) {
    try {
      return terminated.await(timeoutNanos, NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return terminated.getCount() == 0;
    }
  }
}
