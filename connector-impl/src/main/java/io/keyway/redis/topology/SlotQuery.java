package io.keyway.redis.topology;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.pool.Node;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to fetch the slot map, using hedged requests: any node may be frozen, so the next one
 * is also queried after {@link #HEDGE_DELAY_NANOS}. The first usable reply wins. Confined to the
 * event loop.
 */
final class SlotQuery {
  private static final Command<Reply> CLUSTER_SLOTS = Command.of("CLUSTER", "SLOTS");
  private static final long HEDGE_DELAY_NANOS = MILLISECONDS.toNanos(150);

  private final IoThread io;
  private final Iterator<Node> remainingNodes;
  private final Deadline deadline;
  private final BiFunction<Node, Reply, SlotMap> parser;
  private final CompletableFuture<SlotMap> result = new CompletableFuture<>();
  private int inFlightCount;
  private @Nullable Failure failure;

  SlotQuery(
      IoThread io, List<Node> nodes, Deadline deadline, BiFunction<Node, Reply, SlotMap> parser) {
    this.io = io;
    this.remainingNodes = nodes.iterator();
    this.deadline = deadline;
    this.parser = parser;
  }

  CompletableFuture<SlotMap> start() {
    queryNextNode();
    return result;
  }

  private void queryNextNode() {
    if (result.isDone()) {
      return;
    }
    if (!remainingNodes.hasNext()) {
      if (inFlightCount == 0 && failure != null) {
        result.completeExceptionally(failure.withMayHaveRun(false).toException());
      }
      return;
    }
    Node node = remainingNodes.next();
    inFlightCount++;
    IoThread.Timer hedgeTimer = io.schedule(HEDGE_DELAY_NANOS, this::queryNextNode);
    var _ =
        node.sendInternal(CLUSTER_SLOTS, deadline)
            .whenCompleteAsync(
                (reply, thrown) -> {
                  hedgeTimer.cancel();
                  inFlightCount--;
                  recordFailure(thrown != null ? Failure.of(thrown) : tryComplete(node, reply));
                  queryNextNode();
                },
                io::execute);
  }

  /** Completes the result, or returns why {@code reply} is unusable. */
  private @Nullable Failure tryComplete(Node node, Reply reply) {
    String detail;
    try {
      SlotMap map = parser.apply(node, reply);
      if (!map.primaries().isEmpty()) {
        result.complete(map);
        return null;
      }
      detail = "no slot is assigned. Has the cluster been created?";
    } catch (RuntimeException e) {
      detail = String.valueOf(e.getMessage());
    }
    String message = "cannot read the slot map from " + node.endpoint().address() + ": " + detail;
    return new Failure(Reason.CONNECT_FAILED, message);
  }

  /** Keeps the latest failure, except that an authentication failure takes precedence. */
  private void recordFailure(@Nullable Failure newFailure) {
    if (newFailure != null && (failure == null || failure.reason() != Reason.AUTHENTICATION)) {
      failure = newFailure;
    }
  }
}
