package io.keyway.redis.it.wildfly;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toMap;

import com.sun.net.httpserver.HttpServer;
import io.keyway.redis.fixtures.Loopback;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.metrics.v1.Metric;
import io.opentelemetry.proto.metrics.v1.MetricsData;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.TracesData;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.zip.GZIPInputStream;

/** An OpenTelemetry collector on loopback, which takes OTLP over HTTP and keeps it in memory. */
final class OtlpCollector implements AutoCloseable {
  final List<Span> spans = new CopyOnWriteArrayList<>();

  /** The latest of each name. */
  final Map<String, Metric> metrics = new ConcurrentHashMap<>();

  private final List<String> bodies = new CopyOnWriteArrayList<>();
  private final HttpServer server;

  OtlpCollector() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            InputStream body = exchange.getRequestBody();
            if ("gzip".equals(exchange.getRequestHeaders().getFirst("Content-Encoding"))) {
              body = new GZIPInputStream(body);
            }
            recordRequest(exchange.getRequestURI().getPath(), body.readAllBytes());
            exchange.sendResponseHeaders(200, -1);
          }
        });
    server.start();
  }

  private void recordRequest(String path, byte[] body) throws IOException {
    bodies.add(new String(body, ISO_8859_1));
    if (path.endsWith("/traces")) {
      TracesData.parseFrom(body).getResourceSpansList().stream()
          .flatMap(resource -> resource.getScopeSpansList().stream())
          .forEach(scope -> spans.addAll(scope.getSpansList()));
    } else if (path.endsWith("/metrics")) {
      MetricsData.parseFrom(body).getResourceMetricsList().stream()
          .flatMap(resource -> resource.getScopeMetricsList().stream())
          .flatMap(scope -> scope.getMetricsList().stream())
          .forEach(metric -> metrics.put(metric.getName(), metric));
    }
  }

  String url() {
    return "http://" + Loopback.HOST + ":" + server.getAddress().getPort();
  }

  /** Returns whether this text was anywhere in what arrived. */
  boolean hasSeen(String text) {
    return bodies.stream().anyMatch(body -> body.contains(text));
  }

  static Map<String, Object> asMap(List<KeyValue> attributes) {
    return attributes.stream()
        .collect(toMap(KeyValue::getKey, each -> toJavaValue(each.getValue())));
  }

  private static Object toJavaValue(AnyValue value) {
    return value.hasIntValue() ? (Object) value.getIntValue() : value.getStringValue();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
