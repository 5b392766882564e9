package io.keyway.redis.transport.subscriber;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.Topic;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.eventloop.RetryableTask;
import io.keyway.redis.resp.RespEncoder;
import io.keyway.redis.transport.BatchRequest;
import io.keyway.redis.transport.Endpoint;
import io.keyway.redis.transport.PushClassifier;
import io.keyway.redis.transport.RedisSocket;
import io.keyway.redis.transport.Request;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One socket of a subscription, with its heartbeat. Confined to the event loop. */
public final class SubscriberSocket implements PushClassifier {
  private static final List<Command<?>> PING = List.of(Command.of("PING"));

  /**
   * The result of a batch of commands: a reply to each, errors included, or else a failure.
   *
   * @param problem the failure, or else the first error
   */
  public record Outcome(List<Reply> replies, @Nullable Failure failure, @Nullable Failure problem) {
    public static Outcome failed(Failure failure) {
      return new Outcome(List.of(), failure, failure);
    }
  }

  private final RedisSocket socket;
  private final IoThread io;
  private final PushClassifier delegate;
  private final BiConsumer<SubscriberSocket, Topic> onEvicted;

  /** The shard channels whose SUNSUBSCRIBE awaits its reply, once for each command. */
  private final List<Topic> unsubscribing = new ArrayList<>();

  private int inFlightCount;

  /**
   * Begins to connect. Both listeners are called after the outcomes of all commands sent before.
   *
   * @param onEvicted receives a shard channel that the server has dropped, since its slot has moved
   */
  public SubscriberSocket(
      Endpoint endpoint,
      PushClassifier delegate,
      BiConsumer<SubscriberSocket, Topic> onEvicted,
      BiConsumer<SubscriberSocket, Failure> onClosed) {
    this.delegate = delegate;
    this.onEvicted = onEvicted;
    this.io = endpoint.io();
    this.socket = endpoint.open();
    whenReady(() -> socket.setPushClassifier(this));
    Heartbeat.start(socket, endpoint, onReply -> send(PING, _ -> onReply.run()));
    socket.whenClosed(
        cause -> io.loop().executeOrRetry(RetryableTask.of(() -> onClosed.accept(this, cause))));
  }

  public void whenReady(Runnable action) {
    socket.whenReady(action);
  }

  public void whenClosed(Runnable action) {
    var _ = socket.closed().thenRun(action);
  }

  public boolean isClosed() {
    return socket.isClosed();
  }

  public boolean isIdle() {
    return inFlightCount == 0;
  }

  @Override
  public boolean tryConsume(Reply frame) {
    if (delegate.tryConsume(frame)) {
      return true;
    }
    Topic dropped = PubSubFrames.parseShardUnsubscribe(frame);
    if (dropped == null || unsubscribing.remove(dropped)) {
      return false;
    }
    // The PING round trip orders this notification after the outcome that confirmed the topic.
    send(PING, _ -> onEvicted.accept(this, dropped));
    return true;
  }

  @Override
  public void onOversized(String limit) {
    delegate.onOversized(limit);
  }

  public void unsubscribe(List<Topic> topics, Consumer<Outcome> onComplete) {
    topics.stream()
        .filter(each -> each.kind() == Topic.Kind.SHARD_CHANNEL)
        .forEach(unsubscribing::add);
    send(PubSubFrames.buildUnsubscribeCommands(topics), onComplete);
  }

  /** Sends commands without a deadline (the heartbeat detects failure). Outcomes are ordered. */
  public void send(List<Command<?>> commands, Consumer<Outcome> onComplete) {
    inFlightCount++;
    socket.enqueue(
        new BatchRequest(
            commands,
            commands.stream().mapToLong(RespEncoder::sizeOf).sum(),
            Long.MAX_VALUE,
            Deadline.after(Deadline.FOREVER),
            request -> socket.executeOrAbort(() -> onComplete.accept(completeRequest(request)))));
  }

  private Outcome completeRequest(Request request) {
    inFlightCount--;
    Failure failure = request.failure();
    if (failure != null) {
      return Outcome.failed(failure);
    }
    List<Reply> replies = new ArrayList<>();
    Failure firstError = null;
    for (int i = 0; i < request.size(); i++) {
      Reply reply = requireNonNull(request.reply(i));
      Command<?> command = request.command(i);
      if (!PubSubFrames.isReplyTo(reply, command)) {
        // An unsolicited SUNSUBSCRIBE can race with the client's, and be mistaken for its reply.
        String detail = "the server sent " + reply + " instead of a reply to " + command;
        Failure mismatch = socket.newConnectionFailure(detail, null);
        close(mismatch);
        return Outcome.failed(mismatch);
      }
      if (firstError == null && reply.isError()) {
        firstError =
            new Failure(Reason.SERVER_ERROR, socket.address() + " refused a topic: " + reply);
      }
      replies.add(reply);
    }
    return new Outcome(replies, null, firstError);
  }

  public void close(Failure cause) {
    socket.close(cause);
  }
}
