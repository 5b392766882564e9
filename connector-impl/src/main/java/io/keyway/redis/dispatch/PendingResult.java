package io.keyway.redis.dispatch;

import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.util.Failure;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A queued command and, later, its reply or its failure. */
public final class PendingResult<T extends @Nullable Object> implements Pending<T> {
  public final Command<T> command;
  final long bytes;

  /** Whether it must be the first command of its request. */
  public final boolean startsAlone;

  /**
   * Null until the command ends, then a Reply (unwrapped, to save an allocation), a Decoded or a
   * Failure. A future or a sync publishes it to other threads.
   */
  private @Nullable Object outcome;

  private record Decoded<T extends @Nullable Object>(T value) {}

  PendingResult(Command<T> command, long bytes, boolean startsAlone) {
    this.command = command;
    this.bytes = bytes;
    this.startsAlone = startsAlone;
  }

  void setReply(Reply reply) {
    outcome = reply;
  }

  void fail(Failure failure) {
    outcome = failure;
  }

  /** Returns the reply, which must have arrived and not have been decoded. */
  public Reply reply() {
    return (Reply) Objects.requireNonNull(outcome);
  }

  boolean isSuccessful() {
    return !reply().isError();
  }

  /** Returns whether the command may have reached the server. */
  boolean mayHaveRun() {
    Object current = outcome;
    return current instanceof Failure failure ? failure.mayHaveRun() : current != null;
  }

  /** Decodes here, so that a codec runs on the thread that reads the result. */
  @Override
  @SuppressWarnings("unchecked") // Decoded only holds the result of command.read.
  public T get() {
    return switch (outcome) {
      case Reply reply -> {
        T value = command.read(reply);
        outcome = new Decoded<>(value);
        yield value;
      }
      case Decoded<?> decoded -> ((Decoded<T>) decoded).value();
      case Failure failure -> throw failure.toException();
      // mayHaveRun is true: the command may be in flight or unsent, so a retry could run it twice.
      case null, default ->
          throw new RedisException(
              Reason.REFUSED,
              true,
              command + " has no result yet. Wait for sync() or exec() first.");
    };
  }
}
