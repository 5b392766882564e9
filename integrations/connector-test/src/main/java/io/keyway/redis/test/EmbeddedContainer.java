package io.keyway.redis.test;

import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.jca.RedisResourceAdapter;
import io.keyway.redis.jca.outbound.RedisManagedConnectionFactory;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.TransactionSupport.TransactionSupportLevel;
import jakarta.resource.spi.work.Work;
import jakarta.resource.spi.work.WorkCompletedException;
import jakarta.resource.spi.work.WorkEvent;
import jakarta.resource.spi.work.WorkListener;
import jakarta.resource.spi.work.WorkManager;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Hosts the real resource adapter: it supplies the threads, the connection manager and the
 * transaction registry that an application server would.
 */
final class EmbeddedContainer {
  final TransactionRegistry transactions = new TransactionRegistry();

  private final ExecutorService workers =
      Executors.newCachedThreadPool(Thread.ofPlatform().name("keyway-test-", 1).daemon().factory());
  private final RedisResourceAdapter adapter = new RedisResourceAdapter();

  /** Both interfaces are wide, and the adapter calls only these methods. */
  EmbeddedContainer() {
    WorkManager workManager =
        createProxy(WorkManager.class, Map.of("scheduleWork", this::scheduleWork));
    adapter.start(
        createProxy(
            BootstrapContext.class,
            Map.of(
                "getWorkManager",
                _ -> workManager,
                "getTransactionSynchronizationRegistry",
                _ -> transactions)));
  }

  private static <T> T createProxy(Class<T> type, Map<String, Function<Object[], Object>> methods) {
    InvocationHandler handler =
        (_, method, arguments) -> {
          Function<Object[], Object> implementation = methods.get(method.getName());
          if (implementation == null) {
            throw new UnsupportedOperationException(method.toString());
          }
          return implementation.apply(arguments);
        };
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private Object scheduleWork(Object[] arguments) {
    Work work = (Work) arguments[0];
    WorkListener listener = (WorkListener) arguments[3];
    var _ =
        CompletableFuture.runAsync(work, workers)
            .whenComplete((_, failure) ->
                listener.workCompleted(
                    new WorkEvent(
                        this,
                        WorkEvent.WORK_COMPLETED,
                        work,
                        failure == null ? null : new WorkCompletedException(failure))));
    return work; // The proxy of a void method ignores it.
  }

  /** {@code transactionLevel} overrides that of {@code url}, unless it is null. */
  RedisConnectionFactory createFactory(String url, @Nullable String transactionLevel) {
    var managedFactory = new RedisManagedConnectionFactory();
    managedFactory.setUrl(url);
    managedFactory.setTransactionLevel(transactionLevel);
    try {
      managedFactory.setResourceAdapter(adapter);
      return (RedisConnectionFactory)
          managedFactory.createConnectionFactory(new Pool(managedFactory.getTransactionSupport()));
    } catch (ResourceException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  void stop() {
    adapter.stop();
    workers.shutdownNow();
  }

  /** Has one managed connection for each login, and enlists another in each transaction. */
  private final class Pool implements ConnectionManager {
    private final TransactionSupportLevel level;
    private final Map<ConnectionRequestInfo, ManagedConnection> connectionsByLogin =
        new HashMap<>();

    Pool(TransactionSupportLevel level) {
      this.level = level;
    }

    @Override
    public synchronized Object allocateConnection(
        ManagedConnectionFactory factory, ConnectionRequestInfo login) throws ResourceException {
      TestTransaction transaction = transactions.findCurrent();
      if (level == TransactionSupportLevel.NoTransaction
          || (transaction != null && !transaction.isOpen())) {
        transaction = null;
      }
      Object key = List.of(this, login);
      ManagedConnection connection =
          transaction != null ? transaction.findEnlisted(key) : connectionsByLogin.get(login);
      if (connection == null) {
        connection = factory.createManagedConnection(null, login);
        if (transaction != null) {
          transaction.enlist(key, connection, level == TransactionSupportLevel.XATransaction);
        } else {
          connectionsByLogin.put(login, connection);
        }
      }
      return connection.getConnection(null, login);
    }
  }
}
