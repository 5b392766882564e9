package io.keyway.redis.consumer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.RedisException;
import io.keyway.redis.client.Client;
import io.keyway.redis.config.Setting;
import io.keyway.redis.messaging.StreamListener;
import io.keyway.redis.messaging.StreamMessage;
import io.keyway.redis.util.Deadline;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Delivers a stream to one bean, as one consumer of its group. A {@link StreamPoller} fills the
 * {@link WorkQueue}, and workers on the container's threads empty it into {@link AckBuffer}.
 */
public final class StreamConsumer extends AbstractConsumer {
  /** A worker returns its thread after this time, even if busy, so that other work can run. */
  private static final long WORKER_TIME_SLICE_NANOS = SECONDS.toNanos(1);

  /** How often a worker that waits for queued writes checks for the end of {@code stopTimeout}. */
  private static final long STOP_CHECK_INTERVAL_MILLIS = 100;

  /** The parts that need a client. */
  private record Components(ConsumerGroup group, AckBuffer ackBuffer, StreamPoller poller) {}

  private final StreamOptions options;
  private final ListenerEndpoint.Factory<StreamListener> endpointFactory;
  private final WorkQueue queue;
  private volatile @Nullable Components components;

  public StreamConsumer(
      StreamOptions options,
      ConsumerContext context,
      ListenerEndpoint.Factory<StreamListener> endpointFactory) {
    super(context, options.stopTimeout());
    this.options = options;
    this.endpointFactory = endpointFactory;
    this.queue =
        new WorkQueue(options.concurrency(), () -> context.executor().execute(this::runWorker));
  }

  @Override
  void runIteration(Client client) throws InterruptedException {
    if (components == null) {
      StreamOptions resolved = options.resolveStream(client.settings().get(Setting.NAMESPACE));
      ConsumerGroup group = new ConsumerGroup(client, resolved, context.beanName(), counters);
      AckBuffer ackBuffer = new AckBuffer(group);
      components =
          new Components(group, ackBuffer, new StreamPoller(resolved, group, queue, ackBuffer));
    }
    requireComponents().poller().runIteration();
  }

  private void runWorker() {
    long sliceEndNanos = System.nanoTime() + WORKER_TIME_SLICE_NANOS;
    boolean available = true;
    try (var endpoint = queue.isStopped() ? null : endpointFactory.open()) {
      for (ConsumedEntry entry; endpoint != null && (entry = queue.take(sliceEndNanos)) != null; ) {
        deliver(entry, endpoint);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (Exception e) {
      available = false;
      availability.recordFailure(e);
    } finally {
      queue.onWorkerExit(available);
    }
  }

  private void deliver(ConsumedEntry entry, ListenerEndpoint<StreamListener> endpoint)
      throws InterruptedException {
    AckBuffer ackBuffer = requireComponents().ackBuffer();
    StreamPoller poller = requireComponents().poller();
    try {
      if (!poller.isClaimCurrent(entry)) {
        return; // The next renewal releases it, uncounted.
      }
      long startNanos = System.nanoTime();
      StreamMessage message = entry.message();
      Throwable failure = entry.decodeFailure();
      if (failure != null) {
        counters.failed().increment();
      } else if (poller.isExpired(entry)) {
        counters.dropped().increment();
      } else if (message != null) {
        failure = endpoint.deliver("onMessage", listener -> listener.onMessage(message));
        availability.recordSuccess();
        failure = failure != null ? failure : awaitWrites(endpoint.getWritesResult());
        (failure == null ? counters.delivered() : counters.failed()).increment();
      }
      if (failure == null) {
        ackBuffer.addSuccess(entry);
      } else {
        ackBuffer.addFailure(entry, failure);
      }
      poller.recordDeliveryTime(System.nanoTime() - startNanos);
      if (!queue.hasWaiting()) {
        ackBuffer.tryFlush(); // The poller may be blocked in a read.
      }
    } catch (ListenerEndpoint.UnavailableException e) {
      queue.shedRunning(entry);
      throw e;
    } finally {
      queue.markDone(entry);
      poller.onDeliveryEnd(entry);
    }
  }

  /** Queued writes are lost with the JVM, so the entry stays pending until they have a result. */
  private @Nullable Throwable awaitWrites(CompletableFuture<@Nullable Throwable> result)
      throws InterruptedException {
    while (true) {
      try {
        return result.get(STOP_CHECK_INTERVAL_MILLIS, MILLISECONDS);
      } catch (ExecutionException e) {
        return e;
      } catch (TimeoutException _) {
        if (hasStopTimedOut()) {
          return new TimeoutException("the onCommit() writes were still queued after stopTimeout");
        }
      }
    }
  }

  @Override
  void stopDeliveries() {
    queue.stop();
  }

  @Override
  boolean drainAndCleanUp(Deadline deadline) throws InterruptedException {
    Components current = components;
    return current == null || current.poller().drainAndCleanUp(deadline);
  }

  @Override
  public void pause() {
    queue.setPaused(true);
  }

  @Override
  public void resume() {
    queue.setPaused(false);
  }

  @Override
  public boolean isPaused() {
    return queue.isPaused();
  }

  /** Queries how many entries the group has read and not acknowledged. */
  public long countPending() {
    return requireComponents().group().countPending();
  }

  /** Queries how many entries the group has not read yet. */
  public long countLag() {
    return requireComponents().group().countLag();
  }

  /** Queries how many dead letters the group has. */
  public long countDeadLetters() {
    return requireComponents().group().countDeadLetters();
  }

  /** Redelivers up to {@code maxCount} of the oldest dead letters, and returns how many. */
  public long replayDeadLetters(long maxCount) {
    if (maxCount < 1) {
      throw new IllegalArgumentException("the number to replay must be positive, not " + maxCount);
    }
    return getDeadLetterStream().replayOldest(maxCount);
  }

  public DeadLetterStream getDeadLetterStream() {
    return new DeadLetterStream(requireComponents().group());
  }

  @Override
  public @Nullable Backlog queryBacklog() {
    try {
      return isConnected()
          ? new Backlog(
              requireComponents().group().getStreamKey(),
              options.group(),
              countLag(),
              countPending(),
              countDeadLetters())
          : null;
    } catch (RedisException | IllegalStateException _) {
      return null;
    }
  }

  private Components requireComponents() {
    Components current = components;
    if (current == null) {
      throw new IllegalStateException(this + " has not found its connection factory yet");
    }
    return current;
  }
}
