package io.keyway.redis.transport.subscriber;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.keyway.redis.Command;
import io.keyway.redis.Message;
import io.keyway.redis.Reply;
import io.keyway.redis.Topic;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Builds Pub/Sub commands and parses Pub/Sub frames, in RESP2 and RESP3. The server confirms each
 * topic separately, so a command names one topic: that keeps commands and replies in pairs.
 */
public final class PubSubFrames {
  private PubSubFrames() {}

  public static List<Command<?>> buildSubscribeCommands(Collection<Topic> topics) {
    return buildCommands(topics, "SUBSCRIBE");
  }

  public static List<Command<?>> buildUnsubscribeCommands(Collection<Topic> topics) {
    return buildCommands(topics, "UNSUBSCRIBE");
  }

  private static List<Command<?>> buildCommands(Collection<Topic> topics, String commandName) {
    return topics.stream()
        .<Command<?>>map(topic -> Command.of(getPrefix(topic) + commandName, topic.name()))
        .toList();
  }

  private static String getPrefix(Topic topic) {
    return switch (topic.kind()) {
      case CHANNEL -> "";
      case PATTERN -> "P";
      case SHARD_CHANNEL -> "S";
    };
  }

  /** Returns the message that the frame holds, if it holds one. */
  public static @Nullable Message<byte[]> parseMessage(Reply frame) {
    return switch (getFrameKind(frame)) {
      case "message" -> parseMessage(Topic.Kind.CHANNEL, frame.asList());
      case "pmessage" -> parseMessage(Topic.Kind.PATTERN, frame.asList());
      case "smessage" -> parseMessage(Topic.Kind.SHARD_CHANNEL, frame.asList());
      default -> null;
    };
  }

  private static Message<byte[]> parseMessage(Topic.Kind kind, List<Reply> parts) {
    Topic topic = new Topic(kind, getText(parts.get(1)));
    String channel = kind == Topic.Kind.PATTERN ? getText(parts.get(2)) : topic.name();
    return new Message<>(topic, channel, requireNonNull(parts.getLast().asBytes()));
  }

  /** Returns the shard channel that the frame unsubscribes from, solicited or not, or null. */
  static @Nullable Topic parseShardUnsubscribe(Reply frame) {
    return getFrameKind(frame).equals("sunsubscribe")
        ? new Topic(Topic.Kind.SHARD_CHANNEL, getText(frame.asList().get(1)))
        : null;
  }

  /** Returns whether the frame is a non-Pub/Sub push, such as a maintenance notification. */
  public static boolean isUnrelatedPush(Reply frame) {
    return frame.type() == Reply.Type.PUSH && !getFrameKind(frame).endsWith("subscribe");
  }

  /** Returns whether the frame can be the reply to the command. An error always can. */
  static boolean isReplyTo(Reply frame, Command<?> command) {
    if (frame.isError()) {
      return true;
    }
    if (!command.name().endsWith("SUBSCRIBE")) {
      return !getFrameKind(frame).endsWith("subscribe");
    }
    return getFrameKind(frame).equalsIgnoreCase(command.name())
        && Arrays.equals(frame.asList().get(1).asBytes(), command.argument(1));
  }

  /** Returns the keyword that a message or a confirmation starts with, or else an empty string. */
  private static String getFrameKind(Reply frame) {
    boolean isAggregate = frame.type() == Reply.Type.ARRAY || frame.type() == Reply.Type.PUSH;
    return isAggregate && frame.asList().size() >= 3 ? getText(frame.asList().getFirst()) : "";
  }

  /** Not strict: a pattern can match a binary channel name, which must not fail the socket. */
  private static String getText(Reply part) {
    return new String(requireNonNull(part.asBytes()), UTF_8);
  }
}
