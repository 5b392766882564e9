package io.keyway.redis.consumer;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A handle to one bean instance, for one thread at a time.
 *
 * @param <L> the listener interface
 */
public interface ListenerEndpoint<L> extends AutoCloseable {
  /** Opens endpoints. It throws while the bean is unavailable, which is not a failed delivery. */
  @FunctionalInterface
  interface Factory<L> {
    ListenerEndpoint<L> open() throws Exception;
  }

  /** A failure of the container before the listener was called, which is not a failed delivery. */
  final class UnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UnavailableException(Throwable cause) {
      super(cause);
    }
  }

  /**
   * Calls the listener, in a transaction if the bean requires one.
   *
   * @param methodName the name of the method that {@code call} calls
   * @return null if the listener returned and any transaction committed, or else the failure
   * @throws UnavailableException if the container could not begin the delivery
   */
  @Nullable Throwable deliver(String methodName, Consumer<L> call);

  /**
   * Returns the result of the latest delivery's {@code onCommit()} writes, which a retry can delay
   * past its end: null if they were applied, or else their failure.
   */
  default CompletableFuture<@Nullable Throwable> getWritesResult() {
    return CompletableFuture.completedFuture(null);
  }

  @Override
  void close();
}
