package io.keyway.redis.jca.inbound;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.consumer.ListenerEndpoint;
import io.keyway.redis.jca.tx.WriteTracker;
import io.keyway.redis.util.SafeLogger;
import jakarta.resource.spi.endpoint.MessageEndpoint;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.lang.System.Logger.Level;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Calls a bean between {@code beforeDelivery} and {@code afterDelivery}, and watches the
 * transaction that those begin and end: {@code afterDelivery} returns normally after a rollback.
 */
record ContainerEndpoint<L>(
    MessageEndpoint endpoint,
    L listener,
    Map<String, Method> methods,
    TransactionSynchronizationRegistry registry,
    WriteTracker writes)
    implements ListenerEndpoint<L> {
  private static final System.Logger LOG = SafeLogger.getLogger(ContainerEndpoint.class.getName());

  static <L> Factory<L> createFactory(
      MessageEndpointFactory factory, Class<L> type, TransactionSynchronizationRegistry registry) {
    Map<String, Method> methods =
        Arrays.stream(type.getMethods()).collect(Collectors.toMap(Method::getName, each -> each));
    return () -> {
      MessageEndpoint endpoint = factory.createEndpoint(null);
      return new ContainerEndpoint<>(
          endpoint, type.cast(endpoint), methods, registry, new WriteTracker());
    };
  }

  @Override
  public @Nullable Throwable deliver(String method, Consumer<L> call) {
    try {
      endpoint.beforeDelivery(requireNonNull(methods.get(method)));
    } catch (Throwable e) {
      throw new UnavailableException(e);
    }
    return writes.<@Nullable Throwable>track(() -> callAndComplete(call));
  }

  @Override
  public CompletableFuture<@Nullable Throwable> getWritesResult() {
    return writes.getResult();
  }

  private @Nullable Throwable callAndComplete(Consumer<L> call) {
    TransactionObserver transaction = new TransactionObserver();
    Throwable failure = null;
    try {
      transaction.register();
      call.accept(listener);
    } catch (Throwable e) {
      failure = e;
      transaction.markRollbackOnly();
    }
    // Clear the interrupt flag, which would otherwise fail the commit and later Redis calls.
    Thread.interrupted();
    try {
      endpoint.afterDelivery();
    } catch (Throwable e) {
      failure = failure != null ? failure : e;
    }
    return failure != null || transaction.committed || !transaction.transacted
        ? failure
        : new RollbackException("the delivery's transaction did not commit");
  }

  @Override
  public void close() {
    try {
      endpoint.release();
    } catch (RuntimeException e) {
      LOG.log(Level.WARNING, "The server could not release a message endpoint", e);
    }
  }

  /** Records the outcome of a delivery's transaction, which a timeout reports on another thread. */
  private final class TransactionObserver implements Synchronization {
    private boolean transacted;
    private volatile boolean committed;

    void register() {
      transacted = registry.getTransactionStatus() != Status.STATUS_NO_TRANSACTION;
      if (transacted) {
        registry.registerInterposedSynchronization(this);
      }
    }

    /** The server commits after an application exception, but the entry will be redelivered. */
    void markRollbackOnly() {
      try {
        if (transacted) {
          registry.setRollbackOnly();
        }
      } catch (IllegalStateException _) {
        // It has timed out, or the server has rolled it back.
      }
    }

    @Override
    public void beforeCompletion() {}

    @Override
    public void afterCompletion(int status) {
      committed = status == Status.STATUS_COMMITTED;
    }
  }
}
