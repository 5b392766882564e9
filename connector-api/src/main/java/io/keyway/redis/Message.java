package io.keyway.redis;

/**
 * A published message.
 *
 * @param <T> the type of its value
 * @param topic the subscribed topic that it matched
 * @param channel the channel that it was published to
 * @param value the payload
 */
public record Message<T>(Topic topic, String channel, T value) {
  /** Omits the value. */
  @Override
  public String toString() {
    return "Message[topic=" + topic + ", channel=" + channel + "]";
  }
}
