package io.keyway.redis.spi;

import io.keyway.redis.Codec;
import io.keyway.redis.messaging.StreamMessage;
import java.lang.reflect.Type;

/**
 * What the adapter needs from an application to deliver typed messages to its beans. {@code
 * connector-cdi} registers it with the {@link ApplicationLifecycle}. Its methods are called with
 * the application's context class loader.
 */
public interface MessagingSupport {
  /** Returns the codec for payloads of {@code type}. */
  Codec<?> createCodec(Type type);

  /**
   * Continues the trace that {@code message} carries, on the calling thread.
   *
   * @param stream the stream's name, without the namespace
   * @return ends the delivery's span, and must be called on the same thread
   */
  CallListener.Completion startDelivery(String stream, StreamMessage message);
}
