package io.keyway.redis.dispatch;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.resp.RespEncoder;
import io.keyway.redis.transport.BatchRequest;
import io.keyway.redis.transport.Endpoint;
import io.keyway.redis.transport.RedisSocket;
import io.keyway.redis.transport.Request;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Verifies that a login may use MULTI when no lease is free for its first block. It runs an empty
 * block on a temporary socket outside {@code maxLeases}, one at a time. The shared socket would
 * remain inside MULTI if the server accepted that and did not know EXEC.
 */
final class MultiProbe {
  private static final List<Command<?>> EMPTY_BLOCK =
      List.of(MultiExecAttempt.MULTI, MultiExecAttempt.EXEC);

  private final ReentrantLock lock = new ReentrantLock();

  /** Sets {@link DispatchContext#multiVerified}, or returns why the caller's block cannot run. */
  @Nullable Failure verifyMulti(DispatchContext context, Endpoint endpoint, Deadline deadline) {
    try {
      if (!lock.tryLock(deadline.remainingNanos(), NANOSECONDS)) {
        return new Failure(
            Reason.TIMEOUT, "MULTI timed out after " + deadline + " on " + endpoint.address());
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return new Failure(Reason.INTERRUPTED, "MULTI was interrupted");
    }
    try {
      if (!context.multiVerified) {
        runEmptyBlock(endpoint, deadline);
        context.multiVerified = true;
      }
      return null;
    } catch (RedisException e) {
      return Failure.of(e).withMayHaveRun(false);
    } finally {
      lock.unlock();
    }
  }

  private static void runEmptyBlock(Endpoint endpoint, Deadline deadline) {
    long bytes = EMPTY_BLOCK.stream().mapToLong(RespEncoder::sizeOf).sum();
    Request request = new BatchRequest(EMPTY_BLOCK, bytes, Long.MAX_VALUE, deadline, null);
    RedisSocket socket = endpoint.openForCalls(endpoint.io());
    try {
      socket.enqueue(request);
      request.await(endpoint.io());
    } finally {
      socket.close(Failure.CONNECTION_CLOSED);
    }
    request.replyOrThrow();
    for (int i = 0; i < request.size(); i++) {
      Reply reply = requireNonNull(request.reply(i));
      if (reply.isError()) {
        throw new RedisException(
            Reason.SERVER_ERROR, false, Batch.describeError(request.command(i), reply));
      }
    }
  }
}
