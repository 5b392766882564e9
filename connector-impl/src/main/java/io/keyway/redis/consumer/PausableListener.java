package io.keyway.redis.consumer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.Message;
import io.keyway.redis.MessageListener;
import io.keyway.redis.messaging.ChannelListener;
import io.keyway.redis.messaging.ChannelMessage;
import io.keyway.redis.util.Deadline;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Delivers the messages of a bean's subscriptions, one at a time. While paused, the next delivery
 * blocks here and later messages accumulate in their subscription's backlog.
 */
final class PausableListener implements MessageListener<byte[]> {
  private final BeanAvailability availability;
  private final ListenerEndpoint.Factory<ChannelListener> endpointFactory;
  private final DeliveryCounters counters;

  // Guarded by this. The bean is never called under the monitor.
  private boolean paused;
  private boolean closed;
  private boolean delivering;

  // Accessed only by the thread that set delivering.
  private @Nullable ListenerEndpoint<ChannelListener> endpoint;

  PausableListener(
      BeanAvailability availability,
      ListenerEndpoint.Factory<ChannelListener> endpointFactory,
      DeliveryCounters counters) {
    this.availability = availability;
    this.endpointFactory = endpointFactory;
    this.counters = counters;
  }

  @Override
  public void onMessage(Message<byte[]> received) {
    var message = new ChannelMessage(received.topic(), received.channel(), received.value());
    deliver("onMessage", listener -> listener.onMessage(message)).increment();
  }

  @Override
  public void onGap(Gap cause) {
    deliver("onGap", listener -> listener.onGap(cause));
  }

  /** Calls the bean, and returns the counter for the result. */
  private LongAdder deliver(String methodName, Consumer<ChannelListener> call) {
    if (!tryBeginDelivery()) {
      return counters.dropped();
    }
    try {
      endpoint = endpoint != null ? endpoint : endpointFactory.open();
      Throwable failure = endpoint.deliver(methodName, call);
      availability.recordSuccess();
      if (failure == null) {
        return counters.delivered();
      }
      closeEndpoint(); // WildFly's endpoint retains a transaction whose commit failed.
      return counters.failed();
    } catch (Exception e) {
      availability.recordFailure(e);
      closeEndpoint();
      return counters.dropped();
    } finally {
      endDelivery();
    }
  }

  /** Waits uninterruptibly, and preserves the interrupt flag. */
  private synchronized boolean tryBeginDelivery() {
    boolean interrupted = false;
    while (!closed && (paused || delivering)) {
      try {
        wait();
      } catch (InterruptedException _) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    delivering |= !closed;
    return !closed;
  }

  private void endDelivery() {
    synchronized (this) {
      if (!closed) {
        delivering = false;
        notifyAll();
        return;
      }
    }
    closeEndpoint(); // awaitTermination may have timed out.
    synchronized (this) {
      delivering = false;
      notifyAll();
    }
  }

  private void closeEndpoint() {
    if (endpoint != null) {
      endpoint.close();
      endpoint = null;
    }
  }

  synchronized void setPaused(boolean paused) {
    this.paused = paused;
    notifyAll();
  }

  synchronized boolean isPaused() {
    return paused;
  }

  synchronized void close() {
    closed = true;
    notifyAll();
  }

  /** After {@link #close}, awaits a running delivery and closes the endpoint. False on timeout. */
  boolean awaitTermination(long timeoutNanos) throws InterruptedException {
    Deadline deadline = Deadline.after(timeoutNanos);
    synchronized (this) {
      while (delivering) {
        if (deadline.remainingNanos() <= 0) {
          return false;
        }
        NANOSECONDS.timedWait(this, deadline.remainingNanos());
      }
    }
    closeEndpoint();
    return true;
  }
}
