package io.keyway.redis.jca;

import static io.keyway.redis.RedisException.Reason.CLOSED;

import io.keyway.redis.RedisException;
import io.keyway.redis.client.ClientRegistry;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.jca.inbound.ActivationRegistry;
import io.keyway.redis.jca.inbound.RedisActivationSpec;
import io.keyway.redis.jca.inbound.StreamConsumerMBean;
import io.keyway.redis.jca.monitor.ConsumerTotals;
import io.keyway.redis.jca.monitor.FactoryMBeans;
import io.keyway.redis.jca.outbound.OutboundAdapter;
import io.keyway.redis.jca.outbound.RedisManagedConnectionFactory;
import io.keyway.redis.jca.tx.TransactionServices;
import io.keyway.redis.jca.work.ContainerCallbacks;
import io.keyway.redis.jca.work.WorkScheduler;
import io.keyway.redis.util.ClassInitializer;
import io.keyway.redis.util.SafeLogger;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.transaction.xa.XAResource;
import org.jboss.jca.core.spi.statistics.Statistics;
import org.jboss.jca.core.spi.statistics.StatisticsPlugin;
import org.jspecify.annotations.Nullable;

/**
 * Owns the clients from {@link #start} to {@link #stop}. WildFly starts one adapter per activation,
 * so starting opens no socket and no thread.
 */
public final class RedisResourceAdapter implements ResourceAdapter, OutboundAdapter, Statistics {
  private static final System.Logger LOG =
      SafeLogger.getLogger(RedisResourceAdapter.class.getName());

  private record Services(
      ClientRegistry clients,
      ContainerCallbacks callbacks,
      WorkScheduler scheduler,
      TransactionServices transactions,
      ActivationRegistry activations,
      FactoryMBeans mbeans) {}

  private final Duration stopTimeout;
  private volatile @Nullable Services services;

  /** Called by the container. */
  public RedisResourceAdapter() {
    this(Duration.ofSeconds(10));
  }

  RedisResourceAdapter(Duration stopTimeout) {
    this.stopTimeout = stopTimeout;
  }

  @Override
  public void start(BootstrapContext context) {
    LibertyClassPreloader.preload();
    IoThread.probePlatform();
    ClassInitializer.initializeReachable(RedisResourceAdapter.class);
    ClassInitializer.initializeReachable(RedisManagedConnectionFactory.class);
    WorkScheduler scheduler = WorkScheduler.of(context.getWorkManager());
    ContainerCallbacks callbacks = new ContainerCallbacks(scheduler);
    ClientRegistry clients = new ClientRegistry(callbacks);
    var registry = context.getTransactionSynchronizationRegistry();
    TransactionServices transactions =
        new TransactionServices(registry, clients, callbacks.unboundedExecutor());
    ActivationRegistry activations =
        new ActivationRegistry(clients, callbacks.unboundedExecutor(), registry);
    services =
        new Services(
            clients, callbacks, scheduler, transactions, activations, new FactoryMBeans(clients));
  }

  @Override
  public ClientRegistry clients() {
    return requireRunning().clients();
  }

  @Override
  public TransactionServices transactions() {
    return requireRunning().transactions();
  }

  @Override
  public FactoryMBeans mbeans() {
    return requireRunning().mbeans();
  }

  @Override
  public boolean isRunning() {
    return services != null;
  }

  /** Called by WildFly. */
  @Override
  public StatisticsPlugin getStatistics() {
    return ConsumerTotals.of(StreamConsumerMBean.class);
  }

  private Services requireRunning() {
    Services current = services;
    if (current == null) {
      throw new RedisException(
          CLOSED,
          false,
          "redis.rar is not running: if it was redeployed, look the factory up again");
    }
    return current;
  }

  /**
   * Closes every client, even one that a pool still uses, and logs the work unfinished after {@code
   * stopTimeout}.
   */
  @Override
  public void stop() {
    Services stopping = services;
    services = null;
    if (stopping == null) {
      return;
    }
    stopping.mbeans().close();
    stopping.activations().deactivateAll();
    long deadlineNanos = System.nanoTime() + stopTimeout.toNanos();
    stopping.callbacks().beginShutdown();
    Runnable saveQueuedWrites = stopping.transactions().drainCommitQueues(stopTimeout.dividedBy(2));
    List<String> unfinished = new ArrayList<>(stopping.clients().closeAndWait(stopTimeout));
    unfinished.addAll(stopping.callbacks().awaitIdle(deadlineNanos));
    saveQueuedWrites.run();
    stopping.scheduler().onAdapterStopped();
    if (!unfinished.isEmpty()) {
      LOG.log(
          Level.WARNING,
          "redis.rar stopped after "
              + stopTimeout.toMillis()
              + "ms with work unfinished: "
              + String.join("; ", unfinished));
    }
  }

  @Override
  public void endpointActivation(MessageEndpointFactory endpoints, ActivationSpec spec)
      throws ResourceException {
    if (!(spec instanceof RedisActivationSpec redisSpec && redisSpec.wasRejected())) {
      requireRunning().activations().activate(endpoints, spec);
    }
  }

  @Override
  public void endpointDeactivation(MessageEndpointFactory endpoints, ActivationSpec spec) {
    Services current = services;
    if (current != null) {
      current.activations().deactivate(endpoints, spec);
    }
  }

  @Override
  public XAResource[] getXAResources(ActivationSpec[] specs) {
    return new XAResource[0];
  }

  /** Each adapter has clients of its own. WildFly requires this method to be declared. */
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(this);
  }
}
