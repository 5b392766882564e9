package io.keyway.redis.client;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.config.Settings;
import io.keyway.redis.dispatch.CallbackExecutorProvider;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Owns the I/O thread and one {@link Client} per distinct settings and login. A container never
 * says that a pool is gone, so clients are reference-counted: one that has been unused for {@code
 * LINGER_NANOS} closes, once its last asynchronous call and its last subscription have ended.
 */
public final class ClientRegistry {
  static final int MAX_CLIENTS = 256;
  private static final long LINGER_NANOS = SECONDS.toNanos(1);

  private final @Nullable CallbackExecutorProvider callbacks;
  private final Queue<Runnable> closeHooks = new ConcurrentLinkedQueue<>();

  /** Modified only under this monitor. */
  private final Map<Settings, Entry> entries = new ConcurrentHashMap<>();

  // Guarded by this.
  private final Set<Client> dedicated = new HashSet<>();
  private @Nullable IoThread io;
  private DiagnosticsSnapshot closedClientTotals = DiagnosticsSnapshot.EMPTY;
  private boolean sweepScheduled;
  private boolean closed;

  private static final class Entry {
    final Client client;

    /** Changes from or to zero only under the registry's monitor. */
    final AtomicInteger users = new AtomicInteger();

    long lastUsedNanos;

    Entry(Client client) {
      this.client = client;
    }
  }

  /** Clients whose callbacks run on the I/O thread, and whose listeners on threads of their own. */
  public ClientRegistry() {
    this.callbacks = null;
  }

  public ClientRegistry(CallbackExecutorProvider callbacks) {
    this.callbacks = callbacks;
  }

  /** Returns the client for these settings, which the caller must {@link #release}. */
  public Client acquire(Settings settings) {
    Entry current = entries.get(settings);
    if (current != null && current.users.getAndUpdate(count -> count > 0 ? count + 1 : count) > 0) {
      return current.client;
    }
    IoThread thread;
    synchronized (this) {
      checkOpen();
      Entry entry = entries.get(settings);
      if (entry != null) {
        entry.users.incrementAndGet();
        return entry.client;
      }
      thread = getOrStartIoThread();
    }
    // Outside the monitor, since it may read TLS files. One that loses the race has opened nothing.
    return register(
        callbacks != null
            ? new Client(settings, thread, callbacks, callbacks)
            : new Client(
                settings,
                thread,
                withCallersLoader(executorOf(thread)),
                withCallersLoader(thread.executors().listenerExecutor())));
  }

  /**
   * Returns a client that shares no socket with any other, and closes at its {@link #release}. Its
   * callbacks and listeners run on the given threads.
   */
  public Client createDedicatedClient(Settings settings, Executor threads) {
    Client client =
        new Client(
            settings.withoutLeaseLeakDetection(),
            getOrStartIoThread(),
            () -> threads,
            () -> threads);
    synchronized (this) {
      checkOpen();
      dedicated.add(client);
    }
    return client;
  }

  private synchronized IoThread getOrStartIoThread() {
    checkOpen();
    if (io == null) {
      io = new IoThread();
    }
    return io;
  }

  /** Runs the task on the I/O thread after a delay, unless the clients have closed by then. */
  public IoThread.Timer schedule(long delayNanos, Runnable task) {
    return getOrStartIoThread().schedule(delayNanos, task);
  }

  /** Returns threads on which the calling application's code may block. */
  public Executor getListenerExecutor() {
    return (callbacks != null
            ? callbacks
            : withCallersLoader(getOrStartIoThread().executors().callbackExecutor()))
        .forCaller();
  }

  /** Registers a non-blocking task to run when closing begins, while the clients still work. */
  public void addCloseHook(Runnable task) {
    closeHooks.add(task);
  }

  private synchronized Client register(Client client) {
    checkOpen();
    if (entries.size() >= MAX_CLIENTS) {
      closeUnused(entry -> true);
    }
    if (entries.size() >= MAX_CLIENTS && !entries.containsKey(client.settings())) {
      throw new RedisException(
          Reason.LIMIT_EXCEEDED,
          false,
          MAX_CLIENTS + " different logins or configurations are in use, which is the limit");
    }
    Entry entry = entries.computeIfAbsent(client.settings(), settings -> new Entry(client));
    entry.users.incrementAndGet();
    return entry.client;
  }

  static Executor executorOf(IoThread io) {
    return task -> {
      if (!io.execute(task)) {
        task.run(); // A call that raced with the close fails on its own thread.
      }
    };
  }

  private static CallbackExecutorProvider withCallersLoader(Executor executor) {
    return () -> {
      ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
      return Objects.equals(classLoader, ClientRegistry.class.getClassLoader())
          ? executor
          : task -> executor.execute(() -> runWithClassLoader(classLoader, task));
    };
  }

  private static void runWithClassLoader(@Nullable ClassLoader classLoader, Runnable task) {
    Thread thread = Thread.currentThread();
    ClassLoader original = thread.getContextClassLoader();
    thread.setContextClassLoader(classLoader);
    try {
      task.run();
    } finally {
      thread.setContextClassLoader(original);
    }
  }

  public void release(Client client) {
    Entry entry = entries.get(client.settings());
    if (entry == null
        || !entry.client.equals(client)
        || entry.users.getAndUpdate(count -> count > 1 ? count - 1 : count) <= 1) {
      releaseUnderMonitor(client);
    }
  }

  private synchronized void releaseUnderMonitor(Client client) {
    Entry entry = entries.get(client.settings());
    if (dedicated.remove(client)) {
      client.close();
    } else if (entry != null && entry.users.decrementAndGet() == 0) {
      entry.lastUsedNanos = System.nanoTime();
      scheduleSweep();
    }
  }

  private void scheduleSweep() {
    if (!sweepScheduled && io != null) {
      sweepScheduled = true;
      io.schedule(LINGER_NANOS, this::sweep);
    }
  }

  private synchronized void sweep() {
    sweepScheduled = false;
    closeUnused(entry -> System.nanoTime() - entry.lastUsedNanos >= LINGER_NANOS);
    if (entries.values().stream().anyMatch(entry -> entry.users.get() == 0)) {
      scheduleSweep();
    }
  }

  private void closeUnused(Predicate<Entry> isExpired) {
    for (Entry entry : List.copyOf(entries.values())) {
      if (entry.users.get() == 0
          && isExpired.test(entry)
          && entry.client.diagnostics().isQuiescent()) {
        entries.remove(entry.client.settings());
        entry.client.close();
        closedClientTotals = closedClientTotals.plus(entry.client.diagnostics());
      }
    }
  }

  /** Returns the sum over all clients, with the totals of those that closed for lack of use. */
  public synchronized DiagnosticsSnapshot diagnostics() {
    return entries.values().stream()
        .map(entry -> entry.client.diagnostics())
        .reduce(closedClientTotals, DiagnosticsSnapshot::plus);
  }

  private void checkOpen() {
    if (closed) {
      throw Failure.CLIENT_CLOSED.toException();
    }
  }

  /** Closes every client at once, and lets the sockets and threads end in the background. */
  public void close() {
    for (Runnable task = closeHooks.poll(); task != null; task = closeHooks.poll()) {
      task.run();
    }
    closeClients();
  }

  private synchronized void closeClients() {
    entries.values().forEach(entry -> entry.client.close());
    dedicated.forEach(Client::close);
    dedicated.clear();
    if (io != null && !closed) {
      io.stop();
    }
    entries.clear();
    closed = true;
  }

  /**
   * Closes, and waits for the threads to exit. An interrupt does not end the wait.
   *
   * @return what is still running at the deadline
   */
  public List<String> closeAndWait(Duration timeout) {
    IoThread.checkMayBlock("closeAndWait()");
    Deadline deadline = Deadline.after(timeout);
    IoThread thread;
    synchronized (this) {
      if (io != null && io.executors().ownsCurrentThread()) {
        throw Failure.refused(
            "closeAndWait() would wait for the listener that calls it. Use close().");
      }
    }
    close();
    synchronized (this) {
      thread = io;
    }
    return thread == null ? List.of() : thread.executors().awaitExit(deadline);
  }
}
