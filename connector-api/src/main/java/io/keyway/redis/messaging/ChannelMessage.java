package io.keyway.redis.messaging;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Codec;
import io.keyway.redis.Topic;

/** A published message, as a {@link ChannelListener} receives it. */
public final class ChannelMessage {
  private final Topic topic;
  private final String channel;
  private final byte[] value;

  /** Creates a message, which retains {@code value} without copying it. */
  public ChannelMessage(Topic topic, String channel, byte[] value) {
    this.topic = requireNonNull(topic, "topic");
    this.channel = requireNonNull(channel, "channel");
    this.value = requireNonNull(value, "value");
  }

  /** Returns the subscribed topic that it matched. */
  public Topic topic() {
    return topic;
  }

  /** Returns the channel that it was published to. */
  public String channel() {
    return channel;
  }

  /** Returns the payload as UTF-8 text. */
  public String value() {
    return value(Codec.STRING);
  }

  /** Returns the payload, decoded by {@code codec}. */
  public <V> V value(Codec<V> codec) {
    return codec.decode(value);
  }

  /** Omits the value. */
  @Override
  public String toString() {
    return "ChannelMessage[topic=" + topic + ", channel=" + channel + "]";
  }
}
