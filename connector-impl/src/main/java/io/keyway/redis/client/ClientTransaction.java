package io.keyway.redis.client;

import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.RedisException;
import io.keyway.redis.Reply;
import io.keyway.redis.Transaction;
import io.keyway.redis.dispatch.Batch;
import io.keyway.redis.dispatch.Dispatcher;
import io.keyway.redis.dispatch.MultiExecAttempt;
import io.keyway.redis.dispatch.ObservedCall;
import io.keyway.redis.dispatch.PendingResult;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.routing.CommandRequirements;
import io.keyway.redis.routing.CommandSpec.Trait;
import io.keyway.redis.spi.CallListener;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A transaction: a {@link Batch} that runs once, as a {@link MultiExecAttempt}. */
final class ClientTransaction implements Transaction {
  private final ClientConnection connection;
  private final Dispatcher dispatcher;

  private final Batch body;
  private boolean executed;

  ClientTransaction(ClientConnection connection) {
    this.connection = connection;
    this.dispatcher = connection.dispatcher;
    this.body = new Batch(dispatcher);
  }

  @Override
  public <T extends @Nullable Object> Pending<T> execute(Command<T> command) {
    checkNotExecuted();
    CommandRequirements requirements = dispatcher.resolveRequirements(command).withoutWait();
    if (requirements.has(Trait.UNQUEUED)
        || requirements.has(Trait.LOGIN)
        || requirements.has(Trait.CONFIRMS_WRITES)) {
      throw Failure.refused(
          command
              + " cannot be part of a transaction. Call it on the connection, before or after.");
    }
    connection.checkEvictionPolicy(command);
    return body.add(connection.client().replicaScripts.prepare(command), requirements);
  }

  @Override
  public void exec() {
    CallListener listener = connection.listener;
    if (listener == null) {
      runOrThrow();
    } else {
      String name = ObservedCall.formatBatchName("MULTI", body.commands());
      ObservedCall.<@Nullable Void>run(listener, name, body.results().size(), this::runOrThrow);
    }
  }

  private @Nullable Void runOrThrow() {
    run();
    body.throwFirstError();
    return null;
  }

  /** As {@link #exec()}, except that a command's error is returned as a reply. */
  List<Reply> execForReplies() {
    run();
    List<Reply> replies = new ArrayList<>(body.results().size());
    for (PendingResult<?> result : body.results()) {
      replies.add(result.reply());
    }
    return replies;
  }

  /** Makes EXEC fail with reason {@code CONFLICT} if {@code guard} modifies its key. */
  void setGuard(Command<Reply> guard) {
    body.guard = guard;
  }

  /** Has the server queue the commands, and then discard them. */
  void dryRun(String absentKey) {
    body.dryRunKey = absentKey;
    run();
  }

  private void run() {
    IoThread.checkMayBlock("exec()");
    checkNotExecuted();
    executed = true;
    WriteGuard.checkAllowed(body, connection.transactionContext);
    Failure failure;
    try {
      failure =
          dispatcher
              .runTransaction(body, Deadline.after(connection.getTimeoutNanos()))
              .assignResults();
    } catch (RedisException e) {
      failure = Failure.of(e);
    }
    if (failure != null) {
      dispatcher.context().failedCalls.recordFailure(failure);
      body.failFrom(0, failure);
      throw failure.toException();
    }
  }

  private void checkNotExecuted() {
    if (executed) {
      throw Failure.refused("this transaction has been executed. Start another with multi().");
    }
  }
}
