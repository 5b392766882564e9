package io.keyway.redis.jca.monitor;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.keyway.redis.client.ClientRegistry;
import io.keyway.redis.util.MBeanRegistration;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/**
 * The MBeans of one adapter's factories. All are unregistered when the adapter stops, which is how
 * WildFly removes a pool. Other servers remove a pool without notification, so an MBean is also
 * unregistered once its factory has been garbage collected.
 */
public final class FactoryMBeans {
  private static final long SWEEP_INTERVAL_NANOS = MINUTES.toNanos(1);

  private record Entry(WeakReference<Object> factory, MBeanRegistration mbean) {}

  private final ClientRegistry clients;

  // Guarded by this.
  private final List<Entry> entries = new ArrayList<>();
  private boolean sweepScheduled;
  private boolean closed;

  public FactoryMBeans(ClientRegistry clients) {
    this.clients = clients;
  }

  /** Registers the factory's MBean, unless it has one. */
  public synchronized void register(Object factory, FactoryAttributes attributes) {
    unregisterCollected();
    if (!closed && entries.stream().noneMatch(entry -> entry.factory().refersTo(factory))) {
      MBeanRegistration mbean =
          MBeanRegistration.register("ConnectionFactory", attributes.name(), attributes.asMBean());
      entries.add(new Entry(new WeakReference<>(factory), mbean));
    }
  }

  /** Starts the periodic check for collected factories. Call it late: it starts the I/O thread. */
  public synchronized void startSweeping() {
    if (!sweepScheduled && !closed) {
      sweepScheduled = true;
      clients.schedule(SWEEP_INTERVAL_NANOS, this::sweep);
    }
  }

  private synchronized void sweep() {
    sweepScheduled = false;
    unregisterCollected();
    startSweeping();
  }

  private void unregisterCollected() {
    List<Entry> collected =
        entries.stream().filter(entry -> entry.factory().refersTo(null)).toList();
    entries.removeAll(collected);
    collected.forEach(entry -> entry.mbean().close());
  }

  /** Unregisters every MBean. Call it before the clients close. */
  public synchronized void close() {
    closed = true;
    entries.forEach(entry -> entry.mbean().close());
    entries.clear();
  }
}
