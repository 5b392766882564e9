package io.keyway.redis.consumer.typed;

import io.keyway.redis.Codec;
import io.keyway.redis.consumer.ActivationProperties;
import io.keyway.redis.consumer.ConsumerContext;
import io.keyway.redis.consumer.ListenerEndpoint;
import io.keyway.redis.consumer.StreamConsumer;
import io.keyway.redis.consumer.StreamOptions;
import io.keyway.redis.consumer.typed.DecodingEndpoint.Decoding;
import io.keyway.redis.messaging.TypedListener;
import io.keyway.redis.spi.ExtensionContext;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A consumer of typed messages that belongs to a scope, and calls a plain listener. */
public final class ScopedConsumer implements ExtensionContext.Resource, AutoCloseable {
  private record DirectEndpoint(TypedListener<Object> listener)
      implements ListenerEndpoint<TypedListener<Object>> {
    @Override
    public @Nullable Throwable deliver(String methodName, Consumer<TypedListener<Object>> call) {
      try {
        call.accept(listener);
        return null;
      } catch (Throwable e) {
        return e;
      } finally {
        Thread.interrupted(); // The flag would fail this thread's acknowledgement.
      }
    }

    @Override
    public void close() {}
  }

  private final ExtensionContext scope;
  private final StreamConsumer consumer;

  private ScopedConsumer(ExtensionContext scope, StreamConsumer consumer) {
    this.scope = scope;
    this.consumer = consumer;
  }

  /**
   * Starts a consumer whose {@code listener} takes a TypedMessage of what {@code codec} decodes.
   */
  @SuppressWarnings("unchecked")
  public static ScopedConsumer start(
      ExtensionContext scope,
      ConsumerContext context,
      ActivationProperties properties,
      Codec<?> codec,
      TypedListener<?> listener) {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    var decoding = new Decoding(codec, true, loader, _ -> _ -> {});
    var target = new DirectEndpoint((TypedListener<Object>) listener);
    var consumer =
        new StreamConsumer(
            StreamOptions.ofTyped(properties),
            context,
            () -> new DecodingEndpoint(target, decoding));
    var started = new ScopedConsumer(scope, consumer);
    scope.register(started);
    consumer.start();
    return started;
  }

  @Override
  public void onScopeClosed() {
    consumer.stop();
  }

  @Override
  public void close() {
    scope.unregister(this);
    consumer.stopAndWait();
  }
}
