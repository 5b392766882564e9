package io.keyway.redis.dispatch;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.resp.RespEncoder;
import io.keyway.redis.routing.CommandRequirements;
import io.keyway.redis.routing.CommandSpec.Trait;
import io.keyway.redis.transport.BatchRequest;
import io.keyway.redis.transport.Request;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The commands of a pipeline or transaction, and their outcomes. */
public final class Batch {

  private final Dispatcher dispatcher;
  private final DispatchContext context;
  private final List<PendingResult<?>> results = new ArrayList<>();
  private CommandRequirements requirements = CommandRequirements.NONE;
  private long bytes;

  /**
   * If set, the block ends in DISCARD, so that the server validates it without running it. The key
   * is in the block's slot, and never exists.
   */
  public @Nullable String dryRunKey;

  /** Runs before MULTI, and aborts EXEC if it modifies the key that is its first argument. */
  public @Nullable Command<Reply> guard;

  /** The first server error of a typed command. */
  private @Nullable RedisException firstError;

  public Batch(Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
    this.context = dispatcher.context();
  }

  public <T extends @Nullable Object> PendingResult<T> add(
      Command<T> command, CommandRequirements commandRequirements) {
    long size = RespEncoder.sizeOf(command);
    if (size > context.maxPendingBytes) {
      throw Failure.tooLarge(command, size, context.maxPendingBytes);
    }
    PendingResult<T> result =
        new PendingResult<>(command, size, commandRequirements.has(Trait.LOGIN));
    results.add(result);
    requirements = requirements.and(commandRequirements);
    bytes += size;
    return result;
  }

  public List<PendingResult<?>> results() {
    return results;
  }

  public List<Command<?>> commands() {
    return results.stream().<Command<?>>map(result -> result.command).toList();
  }

  public CommandRequirements requirements() {
    return requirements;
  }

  public boolean fitsQueue() {
    return results.size() <= context.maxPendingCommands && bytes <= context.maxPendingBytes;
  }

  /** Builds one request of the commands in {@code [from, to)}; asynchronous given a listener. */
  public BatchRequest createRequest(
      int from,
      int to,
      long remainingReplyBytes,
      Deadline deadline,
      @Nullable Consumer<Request> listener) {
    List<Command<?>> commands = new ArrayList<>(to - from);
    long size = 0;
    for (int i = from; i < to; i++) {
      commands.add(results.get(i).command);
      size += results.get(i).bytes;
    }
    return new BatchRequest(commands, size, remainingReplyBytes, deadline, listener);
  }

  /** Sends the commands in {@code [from, to)} as one request, and sets their results. */
  BatchRequest send(
      int from,
      int to,
      CommandRequirements sendRequirements,
      Deadline deadline,
      long remainingReplyBytes) {
    BatchRequest request = createRequest(from, to, remainingReplyBytes, deadline, null);
    dispatcher.call(request, sendRequirements);
    collectResults(from, request);
    return request;
  }

  /** Sets the results of an ended request. Replies received before a failure are kept. */
  public void collectResults(int from, Request request) {
    context.ended(request);
    for (int i = 0; i < request.size(); i++) {
      Reply reply = request.reply(i);
      Failure failure = reply == null ? request.failure(i) : null;
      if (reply != null) {
        setReply(from + i, reply);
      } else if (failure != null) {
        results.get(from + i).fail(failure);
      }
    }
  }

  void setReply(int index, Reply reply) {
    PendingResult<?> result = results.get(index);
    result.setReply(reply);
    if (reply.isError() && !result.command.isRaw() && firstError == null) {
      firstError =
          new RedisException(Reason.SERVER_ERROR, true, describeError(result.command, reply));
    }
  }

  static String describeError(Command<?> command, Reply error) {
    try {
      return error.orThrow().toString();
    } catch (RedisException e) {
      return command + " failed: " + e.getMessage();
    }
  }

  /** Fails every result from index {@code from} on. */
  public void failFrom(int from, Failure failure) {
    results.subList(from, results.size()).forEach(result -> result.fail(failure));
  }

  public void throwFirstError() {
    if (firstError != null) {
      throw firstError;
    }
  }
}
