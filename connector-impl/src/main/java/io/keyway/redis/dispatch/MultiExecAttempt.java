package io.keyway.redis.dispatch;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.pool.Node;
import io.keyway.redis.routing.CommandRequirements;
import io.keyway.redis.routing.CommandSpec.Trait;
import io.keyway.redis.topology.Redirect;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to run a MULTI..EXEC block on one server. Normally it is one request, which cannot be
 * interleaved with other callers' commands, so it may use the shared socket. It is sent in several
 * requests on a lease if it is too long for that, or while it is not known that this login may use
 * MULTI. If no lease is free then, {@link MultiProbe} finds that out first.
 */
public final class MultiExecAttempt {
  public static final Command<Reply> ASKING = Command.of("ASKING");
  public static final Command<Reply> MULTI = Command.of("MULTI");
  public static final Command<Reply> EXEC = Command.of("EXEC");
  private static final Command<Reply> DISCARD = Command.of("DISCARD");

  public static final Failure CONFLICT =
      new Failure(Reason.CONFLICT, "the transaction was aborted: a watched key changed");

  private final NodeDispatcher dispatcher;
  private final DispatchContext context;

  /** The caller's commands. They receive EXEC's results. */
  private final Batch body;

  /** The commands as sent. The replies are OK, QUEUED per command, and the array of results. */
  private final Batch block;

  private final PendingResult<Reply> multi;

  /**
   * Lets a dry run be one request. If an ACL has since denied MULTI, this BLPOP blocks the socket
   * until it is closed, so the commands behind it never run.
   */
  private final @Nullable PendingResult<Reply> barrier;

  private final PendingResult<Reply> exec;
  private final int bodyStartIndex;
  private @Nullable Failure failure;

  /**
   * Builds the block without sending it.
   *
   * @param extra a command to queue after the caller's, whose result is ignored
   */
  public MultiExecAttempt(
      NodeDispatcher dispatcher, Batch body, boolean asking, @Nullable Command<?> extra) {
    this.dispatcher = dispatcher;
    this.context = dispatcher.context();
    this.body = body;
    this.block = new Batch(dispatcher);
    if (body.guard != null) {
      // A socket's own write also aborts its WATCH. EXEC ends the WATCH within the same request,
      // so the socket can be shared.
      addPrefixCommand(Command.named("WATCH").arg(body.guard.argument(1)).raw(), asking);
      addPrefixCommand(body.guard, asking);
    }
    this.multi = addPrefixCommand(MULTI, asking);
    this.barrier =
        body.dryRunKey == null || context.dryRunBarrierRefused
            ? null
            : block.add(Command.of("BLPOP", body.dryRunKey, "0"), CommandRequirements.NONE);
    this.bodyStartIndex = block.results().size();
    body.results().forEach(result -> block.add(result.command, body.requirements()));
    if (extra != null) {
      block.add(extra, CommandRequirements.NONE);
    }
    this.exec = block.add(isDryRun() ? DISCARD : EXEC, CommandRequirements.NONE);
  }

  private PendingResult<Reply> addPrefixCommand(Command<Reply> command, boolean asking) {
    if (asking) {
      block.add(ASKING, CommandRequirements.NONE);
    }
    return block.add(command, CommandRequirements.NONE);
  }

  /** Sends the block, waits for its replies and returns this attempt. */
  public MultiExecAttempt run(Deadline deadline) {
    boolean fitsOneRequest = block.fitsQueue() && (!isDryRun() || barrier != null);
    if (fitsOneRequest && !context.multiVerified && !block.requirements().has(Trait.LEASE)) {
      Node node = dispatcher.tryMoveToLease();
      failure =
          node == null ? null : context.multiProbe.verifyMulti(context, node.endpoint(), deadline);
    }
    if (failure == null) {
      failure =
          fitsOneRequest && context.multiVerified
              ? sendAsOneRequest(deadline)
              : sendInSteps(deadline);
    }
    if (barrier != null && failure == null) {
      context.dryRunBarrierRefused |=
          barrier.reply().isError("NOPERM") || barrier.reply().isError("ERR");
    } else if (barrier != null) {
      context.multiVerified = false; // The barrier may have blocked.
    }
    return this;
  }

  private boolean isDryRun() {
    return body.dryRunKey != null;
  }

  private @Nullable Failure sendAsOneRequest(Deadline deadline) {
    int size = block.results().size();
    long maxBytes = context.maxPipelineResponseBytes;
    Failure sendFailure = block.send(0, size, block.requirements(), deadline, maxBytes).failure();
    return sendFailure != null ? sendFailure : checkMultiReply(true);
  }

  private @Nullable Failure sendInSteps(Deadline deadline) {
    CommandRequirements requirements = block.requirements().and(CommandRequirements.LEASE);
    Failure sendFailure =
        block.send(0, bodyStartIndex, requirements, deadline, Long.MAX_VALUE).failure();
    if (sendFailure == null) {
      Failure refusal = checkMultiReply(false);
      if (refusal != null) {
        return refusal;
      }
      sendFailure =
          new ChunkedSender(dispatcher, block, requirements, deadline).sendFrom(bodyStartIndex);
    } else if (!sendFailure.mayHaveRun()) {
      return sendFailure;
    }
    if (sendFailure == null) {
      return null;
    }
    // Left open inside MULTI, the socket would queue the connection's next commands.
    dispatcher.closeLeasedSocket("a transaction failed between MULTI and EXEC");
    return sendFailure.withMayHaveRun(exec.mayHaveRun());
  }

  private @Nullable Failure checkMultiReply(boolean bodyWasSent) {
    if (multi.isSuccessful()) {
      return null;
    }
    context.multiVerified = false;
    String outcome = bodyWasSent ? ". Its commands may have run, and not atomically." : "";
    return new Failure(
        Reason.SERVER_ERROR,
        Batch.describeError(MULTI, multi.reply()) + outcome,
        null,
        bodyWasSent);
  }

  /** Returns whether the server got EXEC, which ends every WATCH whatever its outcome. */
  public boolean reachedExec() {
    return failure == null || (failure.mayHaveRun() && exec.mayHaveRun());
  }

  /** Returns the redirect that kept the block from running; EXEC may only report EXECABORT. */
  public @Nullable Redirect findRedirect() {
    return failure == null && wasRejected()
        ? Redirect.of(findFirstRejectedCommand().reply())
        : null;
  }

  private boolean wasRejected() {
    return isDryRun()
        ? !block.results().stream().skip(bodyStartIndex).allMatch(PendingResult::isSuccessful)
        : !exec.isSuccessful();
  }

  /** Assigns EXEC's results to the queued commands. Returns the failure if there are none. */
  public @Nullable Failure assignResults() {
    if (failure != null) {
      return failure;
    }
    Reply results = exec.reply();
    if (wasRejected()) {
      boolean neverRan = isDryRun() || results.isError("EXECABORT");
      PendingResult<?> rejected = findFirstRejectedCommand();
      String reason = Batch.describeError(rejected.command, rejected.reply());
      String message = neverRan ? "the transaction did not run: " + reason : reason;
      return new Failure(Reason.SERVER_ERROR, message, null, !neverRan);
    }
    context.multiVerified = true;
    if (isDryRun()) {
      return null;
    }
    if (results.isNull()) {
      return CONFLICT;
    }
    List<PendingResult<?>> queueReplies =
        block.results().subList(bodyStartIndex, block.results().size() - 1);
    long queued = queueReplies.stream().filter(PendingResult::isSuccessful).count();
    if (results.type() != Reply.Type.ARRAY || results.asList().size() != queued) {
      String message = "EXEC answered " + results + " to " + queued + " queued commands";
      return new Failure(Reason.UNEXPECTED_REPLY, message, null, true);
    }
    for (int i = 0, next = 0; i < body.results().size(); i++) {
      Reply queueReply = queueReplies.get(i).reply();
      body.setReply(i, queueReply.isError() ? queueReply : results.asList().get(next++));
    }
    return null;
  }

  /** EXECABORT does not name the rejected command; that command's own reply has the error. */
  private PendingResult<?> findFirstRejectedCommand() {
    return block.results().stream()
        .skip(bodyStartIndex)
        .filter(result -> !result.isSuccessful())
        .findFirst()
        .orElseThrow();
  }
}
