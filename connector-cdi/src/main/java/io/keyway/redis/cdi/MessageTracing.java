package io.keyway.redis.cdi;

import io.keyway.redis.Codec;
import io.keyway.redis.messaging.StreamMessage;
import io.keyway.redis.spi.CallListener;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.context.propagation.TextMapPropagator;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Carries the trace context in a typed message's fields, in the application's own formats. */
final class MessageTracing implements TextMapGetter<StreamMessage> {
  private final Tracer tracer;
  private final TextMapPropagator propagator;

  MessageTracing(Tracer tracer, TextMapPropagator propagator) {
    this.tracer = tracer;
    this.propagator = propagator;
  }

  /** Returns the calling thread's context as fields, such as {@code traceparent}. */
  Map<String, String> captureContext() {
    Map<String, String> fields = new LinkedHashMap<>();
    propagator.inject(Context.current(), fields, (_, name, value) -> fields.put(name, value));
    return fields;
  }

  @SuppressWarnings("MustBeClosedChecker") // The Completion runs on this thread.
  CallListener.Completion startDeliverySpan(String stream, StreamMessage message) {
    Context parent = propagator.extract(Context.root(), message, this);
    Span span =
        tracer
            .spanBuilder("process " + stream)
            .setParent(parent)
            .setSpanKind(SpanKind.CONSUMER)
            .setAttribute("messaging.system", "redis")
            .setAttribute("messaging.operation.name", "process")
            .setAttribute("messaging.operation.type", "process")
            .setAttribute("messaging.destination.name", stream)
            .setAttribute("messaging.message.id", message.id())
            .startSpan();
    Scope current = parent.with(span).makeCurrent();
    return failure -> {
      current.close();
      if (failure != null) {
        span.setAttribute("error.type", ErrorType.of(failure).name()).setStatus(StatusCode.ERROR);
      }
      span.end();
    };
  }

  @Override
  public Iterable<String> keys(StreamMessage message) {
    return propagator.fields();
  }

  /** Not strict UTF-8: a malformed context must not fail the delivery. */
  @Override
  public @Nullable String get(@Nullable StreamMessage message, String name) {
    byte[] value = message == null ? null : message.field(name, Codec.BYTES);
    return value == null ? null : new String(value, StandardCharsets.UTF_8);
  }
}
