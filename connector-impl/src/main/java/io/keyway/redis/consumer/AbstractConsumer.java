package io.keyway.redis.consumer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.RedisException;
import io.keyway.redis.client.Client;
import io.keyway.redis.client.pubsub.ReconnectState;
import io.keyway.redis.eventloop.DaemonThreads;
import io.keyway.redis.spi.ConsumerStatus;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * The life cycle of one bean's consumer: a dedicated client, and a consumer thread that repeats
 * {@link #runIteration} until {@link #stop}, also after failures.
 *
 * <p>The adapter owns that thread, and it runs no application code. So an idle bean occupies no
 * container thread, and an exhausted container thread pool cannot make a consumer appear dead.
 */
public abstract sealed class AbstractConsumer implements ConsumerStatus
    permits StreamConsumer, ChannelConsumer {
  static final System.Logger LOG = SafeLogger.getLogger(AbstractConsumer.class.getName());

  /** How long deployment waits for the first attempt, so that later messages are received. */
  private static final long FIRST_ATTEMPT_TIMEOUT_NANOS = SECONDS.toNanos(5);

  /** How long past {@code stopTimeout} the thread may take to send its last acknowledgements. */
  private static final long SHUTDOWN_GRACE_NANOS = SECONDS.toNanos(2);

  final ConsumerContext context;
  final DeliveryCounters counters = new DeliveryCounters();
  final BeanAvailability availability;

  private final Duration stopTimeout;
  private final Thread thread;
  private final CountDownLatch firstAttemptDone = new CountDownLatch(1);
  private final CountDownLatch stopRequested = new CountDownLatch(1);
  private volatile Deadline stopDeadline = Deadline.after(Deadline.FOREVER);
  private volatile @Nullable Client client;
  private volatile @Nullable ReconnectState reconnectState;

  AbstractConsumer(ConsumerContext context, Duration stopTimeout) {
    this.context = context;
    this.stopTimeout = stopTimeout;
    this.availability =
        new BeanAvailability("The container cannot call the bean " + context.beanName() + ": ");
    this.thread = DaemonThreads.create("keyway-consumer-" + context.beanName(), this::run);
  }

  /** Runs one short iteration. After an exception it is called again, following a backoff delay. */
  abstract void runIteration(Client client) throws InterruptedException;

  /** Permanently prevents new deliveries. Does not block. */
  abstract void stopDeliveries();

  /** Waits for running deliveries and cleans up. Returns whether they ended by {@code deadline}. */
  abstract boolean drainAndCleanUp(Deadline deadline) throws InterruptedException;

  /** Prevents new deliveries until {@link #resume}. Running deliveries continue. */
  public abstract void pause();

  public abstract void resume();

  public abstract boolean isPaused();

  /** Returns whether the latest attempt to reach Redis succeeded. */
  public boolean isConnected() {
    return client != null && reconnectState == null;
  }

  @Override
  public State getState() {
    if (!isConnected()) {
      return State.DISCONNECTED;
    }
    return availability.isAvailable() ? State.ACTIVE : State.UNAVAILABLE;
  }

  public DeliveryCounters counters() {
    return counters;
  }

  /** Returns how many messages were lost before they could be delivered. */
  public long countDropped() {
    Client currentClient = client;
    return counters.dropped().sum()
        + (currentClient == null ? 0 : currentClient.diagnostics().droppedMessages());
  }

  final @Nullable Client client() {
    return client;
  }

  /** Starts the thread and briefly awaits its first attempt, which may fail or time out. */
  public final void start() {
    thread.start();
    try {
      var _ = firstAttemptDone.await(FIRST_ATTEMPT_TIMEOUT_NANOS, NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Prevents new deliveries and starts the {@code stopTimeout} period. */
  public final synchronized void stop() {
    if (stopRequested.getCount() > 0) {
      stopDeadline = Deadline.after(stopTimeout);
      stopDeliveries();
      stopRequested.countDown();
    }
  }

  /** Stops, and waits for the running deliveries up to {@code stopTimeout}. */
  public final void stopAndWait() {
    stop();
    try {
      NANOSECONDS.timedJoin(thread, stopDeadline.remainingNanos() + SHUTDOWN_GRACE_NANOS);
      thread.interrupt(); // Fails a blocked Redis call and all later ones.
      NANOSECONDS.timedJoin(thread, SHUTDOWN_GRACE_NANOS);
    } catch (InterruptedException e) {
      thread.interrupt();
      Thread.currentThread().interrupt();
    }
  }

  final boolean isStopRequested() {
    return stopRequested.getCount() == 0;
  }

  /** Returns whether {@code stopTimeout} has elapsed since {@link #stop}. */
  final boolean hasStopTimedOut() {
    return stopDeadline.remainingNanos() <= 0;
  }

  /** Sleeps for {@code nanos}, or until {@link #stop} is called. */
  final void sleepUnlessStopped(long nanos) throws InterruptedException {
    var _ = stopRequested.await(nanos, NANOSECONDS);
  }

  private void run() {
    try {
      while (!isStopRequested()) {
        runIterationOrBackOff();
      }
      if (!drainAndCleanUp(stopDeadline)) {
        LOG.log(Level.WARNING, this + " stopped with a delivery running past stopTimeout");
      }
    } catch (InterruptedException | RedisException e) {
      LOG.log(Level.INFO, this + " stopped before cleanup completed: " + e);
    } finally {
      Client currentClient = client;
      if (currentClient != null) {
        context.clients().release(currentClient);
      }
    }
  }

  private void runIterationOrBackOff() throws InterruptedException {
    ReconnectState current = reconnectState;
    try {
      runIteration(connect());
      reconnectState = null;
      firstAttemptDone.countDown();
      if (current != null) {
        current.logRecovery();
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      if (current == null) {
        current = new ReconnectState(toString(), describeFailure(e));
        reconnectState = current;
      }
      firstAttemptDone.countDown();
      sleepUnlessStopped(current.nextDelayNanos());
    }
  }

  private Client connect() {
    Client connected = client;
    if (connected == null) {
      connected =
          context
              .clients()
              .createDedicatedClient(context.settings().get().forConsumers(), context.executor());
      client = connected;
    }
    return connected;
  }

  static String describeFailure(Throwable failure) {
    return failure instanceof RedisException
        ? String.valueOf(failure.getMessage())
        : failure.toString();
  }

  @Override
  public final String toString() {
    return "The message-driven bean " + context.beanName();
  }
}
