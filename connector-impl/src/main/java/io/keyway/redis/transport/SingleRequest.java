package io.keyway.redis.transport;

import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import io.keyway.redis.resp.RespEncoder;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A request of one command: the usual kind, so it does without a list and an array. */
final class SingleRequest extends Request {
  private final Command<?> command;
  private @Nullable Reply reply;

  SingleRequest(Command<?> command, Deadline deadline, @Nullable Consumer<Request> listener) {
    super(RespEncoder.sizeOf(command), deadline, listener);
    this.command = command;
  }

  @Override
  public int size() {
    return 1;
  }

  @Override
  public Command<?> command(int index) {
    return command;
  }

  @Override
  public List<Command<?>> commands() {
    return List.of(command);
  }

  @Override
  public @Nullable Reply reply(int index) {
    return reply;
  }

  @Override
  public void completeCommand(int index, @Nullable Reply answer, @Nullable Failure failure) {
    reply = answer;
  }

  @Override
  boolean store(int index, Reply answer, long retainedBytes) {
    reply = answer;
    return true;
  }
}
