package io.keyway.redis.consumer.typed;

import io.keyway.redis.Codec;
import io.keyway.redis.consumer.ListenerEndpoint;
import io.keyway.redis.messaging.RejectedMessageException;
import io.keyway.redis.messaging.StreamListener;
import io.keyway.redis.messaging.StreamMessage;
import io.keyway.redis.messaging.TypedListener;
import io.keyway.redis.messaging.TypedMessage;
import io.keyway.redis.spi.CallListener.Completion;
import io.keyway.redis.spi.StreamSender;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Presents a {@link TypedListener} as a {@link StreamListener}. It decodes before the delivery
 * begins, so an undecodable message starts no transaction.
 */
final class DecodingEndpoint implements ListenerEndpoint<StreamListener> {
  /**
   * How one listener's messages are decoded.
   *
   * @param withMetadata whether the listener takes a {@link TypedMessage}
   * @param loader the context class loader for the codec and the tracer
   */
  record Decoding(
      Codec<?> codec,
      boolean withMetadata,
      @Nullable ClassLoader loader,
      Function<StreamMessage, Completion> tracer) {}

  private final ListenerEndpoint<TypedListener<Object>> target;
  private final Decoding decoding;
  private @Nullable Throwable lastFailure;

  DecodingEndpoint(ListenerEndpoint<TypedListener<Object>> target, Decoding decoding) {
    this.target = target;
    this.decoding = decoding;
  }

  @Override
  public @Nullable Throwable deliver(String methodName, Consumer<StreamListener> call) {
    Thread thread = Thread.currentThread();
    ClassLoader previous = thread.getContextClassLoader();
    thread.setContextClassLoader(decoding.loader());
    try {
      call.accept(message -> lastFailure = traceAndDeliver(methodName, message));
      return lastFailure;
    } finally {
      thread.setContextClassLoader(previous);
    }
  }

  private @Nullable Throwable traceAndDeliver(String methodName, StreamMessage message) {
    Completion span = decoding.tracer().apply(message);
    Throwable failure = null;
    try {
      failure = decodeAndDeliver(methodName, message);
      return failure;
    } finally {
      span.onEnd(failure);
    }
  }

  private @Nullable Throwable decodeAndDeliver(String methodName, StreamMessage message) {
    Object argument;
    try {
      Object payload = message.field(StreamSender.PAYLOAD_FIELD, decoding.codec());
      if (payload == null) {
        return new RejectedMessageException("the entry " + message.id() + " has no payload field");
      }
      argument = decoding.withMetadata() ? addMetadata(payload, message) : payload;
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      return new RejectedMessageException("cannot decode the entry " + message.id(), e);
    } catch (OutOfMemoryError e) {
      return e; // A later delivery may find enough free heap.
    }
    return target.deliver(methodName, listener -> listener.onMessage(argument));
  }

  private static TypedMessage<?> addMetadata(Object payload, StreamMessage message) {
    String key = message.field(StreamSender.ORDERING_KEY_FIELD);
    return new TypedMessage<>(payload, message.id(), message.deliveryCount(), key);
  }

  @Override
  public CompletableFuture<@Nullable Throwable> getWritesResult() {
    return target.getWritesResult();
  }

  @Override
  public void close() {
    target.close();
  }
}
