package io.keyway.redis.pool;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.transport.Endpoint;
import io.keyway.redis.transport.RedisSocket;
import io.keyway.redis.transport.Request;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.concurrent.CompletableFuture;

/** One server and the sockets to it. */
public record Node(Endpoint endpoint, SharedSockets shared, LeasePool leases) {
  public Node(Endpoint endpoint) {
    this(endpoint, new SharedSockets(endpoint), new LeasePool(endpoint));
  }

  /**
   * Sends a priority command on the shared socket. It never blocks or throws an exception, and an
   * error reply completes the future normally. The future may complete on any thread, including the
   * caller's.
   */
  public CompletableFuture<Reply> sendInternal(Command<?> command, Deadline deadline) {
    CompletableFuture<Reply> future = new CompletableFuture<>();
    Request request =
        Request.async(command, deadline, completed -> completeFuture(future, completed));
    request.markPriority();
    try {
      RedisSocket socket = shared.selectSocket(request);
      if (!request.tryAdmit(socket.capacity())) {
        throw new RedisException(
            Reason.QUEUE_FULL,
            false,
            command + " was not sent: no room in the queue for " + socket.describe());
      }
      socket.enqueue(request);
      IoThread.Timer timer =
          endpoint
              .io()
              .schedule(
                  deadline.remainingNanos(),
                  () -> {
                    request.timeOut();
                    completeFuture(future, request); // In case the listener failed.
                  });
      var _ = future.whenComplete((_, _) -> timer.cancel());
    } catch (RedisException e) {
      request.fail(Failure.of(e));
    } catch (Error e) {
      request.abort();
      throw e;
    }
    return future;
  }

  private static void completeFuture(CompletableFuture<Reply> future, Request completed) {
    try {
      future.complete(completed.replyOrThrow());
    } catch (RedisException e) {
      future.completeExceptionally(e);
    }
  }

  /** Returns whether no call or borrower depends on any of its sockets. */
  public boolean isIdle() {
    PoolCounts pool = leases.counts();
    return pool.waiters() == 0
        && pool.sockets() == pool.idle()
        && shared.listOpenSockets().stream()
            .allMatch(socket -> socket.capacity().pendingCommands() == 0);
  }

  /** Fails the waiters and closes every socket. */
  public void close() {
    leases.close();
    endpoint.close();
  }
}
