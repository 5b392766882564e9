package io.keyway.redis.client;

import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.dispatch.AsyncCall;
import io.keyway.redis.dispatch.Batch;
import io.keyway.redis.dispatch.ChunkedSender;
import io.keyway.redis.dispatch.Dispatcher;
import io.keyway.redis.dispatch.ObservedCall;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.spi.CallListener;
import io.keyway.redis.transport.Request;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A pipeline: a {@link Batch} that is replaced at each sync. */
final class ClientPipeline implements Pipeline {
  private final ClientConnection connection;
  private final Dispatcher dispatcher;

  private Batch batch;
  private boolean closed;

  ClientPipeline(ClientConnection connection) {
    this.connection = connection;
    this.dispatcher = connection.dispatcher;
    this.batch = new Batch(dispatcher);
  }

  @Override
  public <T extends @Nullable Object> Pending<T> execute(Command<T> command) {
    if (closed) {
      throw new Failure(Reason.CLOSED, "the pipeline is closed").toException();
    }
    if (command.name().equals("HELLO")) {
      throw Failure.refused("HELLO changes the protocol, so it cannot be part of a pipeline.");
    }
    connection.checkEvictionPolicy(command);
    return batch.add(
        connection.client().replicaScripts.prepare(command),
        connection.resolveRequirements(command));
  }

  @Override
  public void sync() {
    if (batch.results().isEmpty()) {
      return;
    }
    CallListener listener = connection.listener;
    if (listener == null) {
      send();
    } else {
      ObservedCall.<@Nullable Void>run(listener, formatName(), batch.results().size(), this::send);
    }
  }

  private String formatName() {
    return ObservedCall.formatBatchName("PIPELINE", batch.commands());
  }

  private @Nullable Void send() {
    IoThread.checkMayBlock("sync()");
    Batch sent = takeBatch();
    WriteGuard.checkAllowed(sent, connection.transactionContext);
    Deadline deadline = sent.requirements().createDeadline(connection.getTimeoutNanos());
    Failure failure =
        new ChunkedSender(dispatcher, sent, sent.requirements(), deadline).sendFrom(0);
    if (failure != null) {
      dispatcher.context().failedCalls.recordFailure(failure);
      throw failure.toException();
    }
    sent.throwFirstError();
    return null;
  }

  @Override
  public CompletableFuture<Void> syncAsync() {
    if (batch.results().isEmpty()) {
      return CompletableFuture.completedFuture(null);
    }
    CallListener listener = connection.listener;
    return listener == null
        ? sendAsync(null)
        : ObservedCall.start(listener, formatName(), batch.results().size(), this::sendAsync);
  }

  private CompletableFuture<Void> sendAsync(@Nullable ObservedCall observed) {
    Batch sent = takeBatch();
    int size = sent.results().size();
    try {
      WriteGuard.checkAllowed(sent, connection.transactionContext);
    } catch (RedisException e) {
      return CompletableFuture.failedFuture(e);
    }
    Failure refusal = checkAsyncAllowed(sent);
    if (refusal != null) {
      sent.failFrom(0, refusal);
      return CompletableFuture.failedFuture(refusal.toException());
    }
    long maxResponseBytes = dispatcher.context().maxPipelineResponseBytes;
    Deadline deadline = sent.requirements().createDeadline(connection.getTimeoutNanos());
    AsyncCall<Void> call =
        new AsyncCall<>(
            callback -> sent.createRequest(0, size, maxResponseBytes, deadline, callback),
            request -> sent.collectResults(0, request),
            request -> checkResult(sent, request),
            observed);

    return call.start(dispatcher, sent.requirements(), dispatcher.context().callbacks);
  }

  /** An asynchronous pipeline is one request, or later calls could run between its chunks. */
  private static @Nullable Failure checkAsyncAllowed(Batch batch) {
    if (!batch.fitsQueue()) {
      return new Failure(
          Reason.QUEUE_FULL,
          "syncAsync() needs the whole pipeline to fit maxPendingCommands and maxPendingBytes."
              + " Use sync(), which sends it in chunks.");
    }
    if (batch.results().stream().skip(1).anyMatch(result -> result.startsAlone)) {
      return new Failure(Reason.REFUSED, "with syncAsync(), AUTH must be the first command");
    }
    return null;
  }

  private static @Nullable Void checkResult(Batch batch, Request request) {
    request.replyOrThrow();
    batch.throwFirstError();
    return null;
  }

  private Batch takeBatch() {
    Batch taken = batch;
    batch = new Batch(dispatcher);
    return taken;
  }

  @Override
  public void close() {
    closed = true;
    sync();
  }
}
