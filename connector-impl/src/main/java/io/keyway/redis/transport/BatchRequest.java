package io.keyway.redis.transport;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A request of several commands, whose replies together may take only so much heap. */
public final class BatchRequest extends Request {
  public static final Failure REPLIES_TOO_LARGE =
      new Failure(
          Reason.LIMIT_EXCEEDED, "the replies of a pipeline exceed maxPipelineResponseBytes");

  private final List<Command<?>> commands;
  private final @Nullable Reply[] replies;
  private long replyAllowance;

  /** Set only if commands were routed separately, and so can fail separately. */
  private @Nullable Failure @Nullable [] failures;

  /** The chunk that was enqueued just before this one, until this one's first reply. */
  private @Nullable BatchRequest predecessor;

  /**
   * Makes a request that the current thread awaits or, with a listener, an asynchronous one.
   *
   * @param bytes the size of the commands on the wire
   */
  public BatchRequest(
      List<Command<?>> commands,
      long bytes,
      long replyAllowance,
      Deadline deadline,
      @Nullable Consumer<Request> listener) {
    super(bytes, deadline, listener);
    this.commands = commands;
    this.replies = new Reply[commands.size()];
    this.replyAllowance = replyAllowance;
  }

  /**
   * Ties this to a request on the same socket that may not have ended. It is not written once that
   * has failed, and its replies may take what heap that one leaves.
   */
  public void follow(BatchRequest previous) {
    predecessor = previous;
  }

  @Override
  public boolean markSent(long nowNanos) {
    Failure predecessorFailure = predecessor == null ? null : predecessor.failure();
    if (predecessorFailure != null) {
      fail(predecessorFailure);
    }
    return super.markSent(nowNanos);
  }

  /** The chunks of a pipeline share a time of submission, and each would count all before it. */
  @Override
  long latencyStartNanos() {
    return sentAtNanos();
  }

  @Override
  public long replyAllowance() {
    return replyAllowance;
  }

  @Override
  public int size() {
    return replies.length;
  }

  @Override
  public Command<?> command(int index) {
    return commands.get(index);
  }

  @Override
  public List<Command<?>> commands() {
    return commands;
  }

  @Override
  public @Nullable Reply reply(int index) {
    return replies[index];
  }

  @Override
  public @Nullable Failure failure(int index) {
    Failure[] commandFailures = failures;
    return commandFailures != null && commandFailures[index] != null
        ? commandFailures[index]
        : super.failure(index);
  }

  @Override
  public void completeCommand(int index, @Nullable Reply reply, @Nullable Failure failure) {
    replies[index] = reply;
    if (failure != null) {
      failures = failures == null ? new Failure[size()] : failures;
      failures[index] = failure;
    }
  }

  @Override
  public void complete(@Nullable Failure failure, long replyAllowanceLeft) {
    replyAllowance = replyAllowanceLeft;
    super.complete(failure, replyAllowanceLeft);
  }

  @Override
  boolean store(int index, Reply reply, long retainedBytes) {
    if (predecessor != null) {
      replyAllowance = predecessor.replyAllowance;
      predecessor = null;
    }
    replyAllowance -= retainedBytes;
    replies[index] = replyAllowance >= 0 ? reply : null;
    return replyAllowance >= 0;
  }
}
