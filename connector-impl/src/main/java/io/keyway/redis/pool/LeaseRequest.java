package io.keyway.redis.pool;

import io.keyway.redis.transport.RedisSocket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A request to a {@link LeasePool}: the future of a socket, and then the record of its lease. It
 * holds only the caller's thread id and stack trace, so that a leaked lease retains no application
 * class loader.
 */
final class LeaseRequest extends CompletableFuture<RedisSocket> {
  final long threadId = Thread.currentThread().threadId();

  /** The caller's stack trace, or empty if none was captured. */
  final List<StackTraceElement> stackTrace;

  // Guarded by the pool.
  long grantedAtNanos;
  boolean reported;
  @Nullable RedisSocket grantedSocket;

  LeaseRequest(List<StackTraceElement> stackTrace) {
    this.stackTrace = stackTrace;
  }
}
