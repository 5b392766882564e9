package io.keyway.redis.jca;

import io.keyway.redis.jca.work.ContainerCallbacks;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.work.Work;
import jakarta.resource.spi.work.WorkException;
import jakarta.resource.spi.work.WorkListener;
import jakarta.resource.spi.work.WorkManager;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;

/** A work manager whose behaviour a test chooses. A real server will not misbehave on demand. */
public final class FakeContainer implements AutoCloseable {
  public static final String THREAD_NAME = "container";

  /** What {@code scheduleWork} does. */
  public interface Scheduling {
    void schedule(Work work, WorkListener listener) throws WorkException;
  }

  private final ExecutorService threads =
      Executors.newFixedThreadPool(3 * ContainerCallbacks.MAX_WORKERS, FakeContainer::newThread);

  /** The transactions of the container's threads. */
  public final FakeTransactions transactions = new FakeTransactions();

  public final Scheduling accepting = (work, listener) -> threads.execute(work);
  public volatile Scheduling scheduling = accepting;

  public WorkManager workManager() {
    return proxy(
        WorkManager.class,
        (self, method, arguments) -> {
          scheduling.schedule((Work) arguments[0], (WorkListener) arguments[3]);
          return null;
        });
  }

  /** Starts the adapter on this container's threads. */
  public RedisResourceAdapter start(RedisResourceAdapter adapter) {
    adapter.start(
        proxy(
            BootstrapContext.class,
            (self, method, arguments) ->
                method.getName().equals("getWorkManager") ? workManager() : transactions));
    return adapter;
  }

  /** Returns a pool of one managed connection, which all handles share. */
  public static ConnectionManager newSingleConnectionPool() {
    AtomicReference<ManagedConnection> only = new AtomicReference<>();
    return (factory, request) -> {
      if (only.get() == null) {
        only.set(factory.createManagedConnection(null, request));
      }
      return only.get().getConnection(null, request);
    };
  }

  private static Thread newThread(Runnable task) {
    return new Thread(task, THREAD_NAME);
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  public static RedisResourceAdapter createAdapter(Duration stopTimeout) {
    return new RedisResourceAdapter(stopTimeout);
  }
}
