package io.keyway.redis.cdi;

import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.spi.CallListener;
import io.keyway.redis.spi.ServerInfoProvider;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.common.AttributesBuilder;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Scope;
import org.jspecify.annotations.Nullable;

/** Records a span and a duration for each call on one factory, with no key, value or message. */
final class TelemetryListener implements CallListener {
  private final Tracer tracer;
  private final @Nullable Meters meters;
  private final Attributes serverAttributes;

  TelemetryListener(Tracer tracer, @Nullable Meters meters, RedisConnectionFactory factory) {
    this.tracer = tracer;
    this.meters = meters;
    AttributesBuilder attributes = Attributes.builder().put("db.system.name", "redis");
    if (factory instanceof ServerInfoProvider provider) {
      provider
          .location()
          .ifPresent(server ->
              attributes
                  .put("server.address", server.host())
                  .put("server.port", server.port())
                  .put("db.namespace", String.valueOf(server.database())));
    }
    this.serverAttributes = attributes.build();
  }

  @Override
  @SuppressWarnings("MustBeClosedChecker") // A blocking call's Completion runs on this thread.
  public Completion onStart(String operationName, int batchSize, boolean blocking) {
    long startNanos = System.nanoTime();
    Attributes attributes =
        serverAttributes.toBuilder().put("db.operation.name", operationName).build();
    Span span =
        tracer
            .spanBuilder(operationName)
            .setSpanKind(SpanKind.CLIENT)
            .setAllAttributes(attributes)
            .startSpan();
    if (batchSize != 1) {
      span.setAttribute("db.operation.batch.size", batchSize);
    }
    // A blocking call's span is the parent of those that start inside it.
    Scope current = blocking ? span.makeCurrent() : Scope.noop();
    return failure -> {
      long durationNanos = System.nanoTime() - startNanos;
      current.close();
      Attributes result = failure == null ? attributes : recordError(span, attributes, failure);
      span.end();
      if (meters != null) {
        meters.recordCall(durationNanos, result);
      }
    };
  }

  /** Marks {@code span} as failed, and returns {@code attributes} plus those of the error. */
  private static Attributes recordError(Span span, Attributes attributes, Throwable failure) {
    ErrorType error = ErrorType.of(failure);
    AttributesBuilder builder = attributes.toBuilder().put("error.type", error.name());
    if (error.isServerErrorCode()) {
      builder.put("db.response.status_code", error.name());
    }
    Attributes result = builder.build();
    span.setAllAttributes(result).setStatus(StatusCode.ERROR);
    return result;
  }
}
