package io.keyway.redis.dispatch;

import io.keyway.redis.routing.CommandRequirements;
import io.keyway.redis.transport.BatchRequest;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sends a {@link Batch} of any length in chunks that fit the queue. Normally each chunk is answered
 * before the next is sent, so they cannot be reordered even on different sockets. On a bulk socket
 * the next one follows at once, which keeps the server busy.
 */
public final class ChunkedSender {
  /** A larger chunk saves no time, and delays the socket's other users. */
  private static final int MAX_CHUNK_BYTES = 1024 * 1024;

  private final Dispatcher dispatcher;
  private final DispatchContext context;
  private final Batch batch;
  private final List<PendingResult<?>> results;
  private final CommandRequirements requirements;
  private Deadline deadline;
  private long remainingReplyBytes;

  /** The next chunk, if it has already been sent. */
  private @Nullable BatchRequest nextChunkInFlight;

  public ChunkedSender(
      Dispatcher dispatcher, Batch batch, CommandRequirements requirements, Deadline deadline) {
    this.dispatcher = dispatcher;
    this.context = dispatcher.context();
    this.batch = batch;
    this.results = batch.results();
    this.requirements = requirements;
    this.deadline = deadline;
    this.remainingReplyBytes = context.maxPipelineResponseBytes;
  }

  /**
   * Sends the commands from index {@code first} on, and sets their results.
   *
   * @return the failure that stopped it, which says whether any of these commands may have run
   */
  public @Nullable Failure sendFrom(int first) {
    for (int from = first; from < results.size(); ) {
      BatchRequest chunk = sendChunk(from);
      batch.collectResults(from, chunk);
      int to = from + chunk.size();
      Failure failure = chunk.failure();
      if (failure != null) {
        failRemaining(to, failure);
        return failure.withMayHaveRun(failure.mayHaveRun() || from > first);
      }
      remainingReplyBytes = chunk.replyAllowance();
      deadline = chunk.deadline(); // An unknown blocking command may have removed the timeout.
      from = to;
    }
    return null;
  }

  /** Returns the chunk that starts at index {@code from}, once it has ended. */
  private BatchRequest sendChunk(int from) {
    BatchRequest chunk = nextChunkInFlight != null ? nextChunkInFlight : buildChunk(from);
    int to = from + chunk.size();
    nextChunkInFlight =
        dispatcher.callChunk(
            chunk,
            nextChunkInFlight != null,
            requirements,
            to < results.size() ? () -> buildChunk(to) : null);
    return chunk;
  }

  private void failRemaining(int from, Failure failure) {
    batch.failFrom(from, failure.withMayHaveRun(false));
    if (nextChunkInFlight != null) {
      nextChunkInFlight.abandon(failure);
      batch.collectResults(from, nextChunkInFlight);
    }
  }

  /** A chunk takes at most half the queue, which leaves capacity for the socket's other users. */
  private BatchRequest buildChunk(int from) {
    int last = Math.min(results.size(), from + Math.max(1, context.maxPendingCommands / 2));
    long remainingBytes =
        Math.min(MAX_CHUNK_BYTES, context.maxPendingBytes / 2) - results.get(from).bytes;
    int to = from + 1;
    while (to < last
        && !results.get(to).startsAlone
        && (remainingBytes -= results.get(to).bytes) >= 0) {
      to++;
    }
    return batch.createRequest(from, to, remainingReplyBytes, deadline, null);
  }
}
