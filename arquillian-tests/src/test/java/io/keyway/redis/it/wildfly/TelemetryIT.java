package io.keyway.redis.it.wildfly;

import static io.keyway.redis.it.wildfly.OtlpCollector.asMap;
import static io.opentelemetry.proto.trace.v1.Span.SpanKind.SPAN_KIND_CLIENT;
import static io.opentelemetry.proto.trace.v1.Span.SpanKind.SPAN_KIND_SERVER;
import static io.opentelemetry.proto.trace.v1.Status.StatusCode.STATUS_CODE_ERROR;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.fixtures.Loopback;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.WildFly;
import io.keyway.redis.it.app.MBeanReader;
import io.keyway.redis.it.app.TracedCallsResource;
import io.keyway.redis.it.harness.Archives;
import io.keyway.redis.it.harness.ServerEnvironment;
import io.keyway.redis.it.typed.Attempt;
import io.keyway.redis.it.typed.AttemptResource;
import io.keyway.redis.it.typed.IgnoringBean;
import io.keyway.redis.it.typed.Intake;
import io.opentelemetry.proto.metrics.v1.Metric;
import io.opentelemetry.proto.trace.v1.Span;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer.OrderAnnotation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;

/**
 * OpenTelemetry and MicroProfile Health, enabled as the manual describes. It starts its own
 * WildFly, since the other tests show that applications work without those subsystems, and need
 * their pools.
 */
@Tag("crashes")
@Timeout(600)
@TestMethodOrder(OrderAnnotation.class)
class TelemetryIT {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private static final String ADDED_ADAPTER = "/subsystem=resource-adapters/resource-adapter=added";
  private static final String NO_EXPORT =
      "otel.traces.exporter=none\notel.metrics.exporter=none\notel.logs.exporter=none";

  private static final String MONITORED =
      """
      otel.sdk.disabled=false
      otel.exporter.otlp.protocol=http/protobuf
      otel.logs.exporter=none
      otel.bsp.schedule.delay=50
      otel.metric.export.interval=200
      keyway.readiness.enabled=true
      """;

  private static RedisServer redis;
  private static OtlpCollector collector;
  private static WildFly server;
  private static Management management;

  @BeforeAll
  static void startServers() throws Exception {
    redis = RedisServer.start();
    collector = new OtlpCollector();
    server =
        WildFly.at(Path.of(System.getProperty("keyway.server.home")))
            .deploy(ServerEnvironment.projectFile("connector-rar/target/redis.rar"))
            .property("redis.url", redis.url() + "/2")
            .javaOptions("-XX:TieredStopAtLevel=1")
            .start();
    management = new Management(server.managementPort());
    for (String heading : List.of("OpenTelemetry", "Readiness", "Message-driven beans")) {
      for (String command : DocumentedCommands.readUnderHeading(heading)) {
        management.run(command.replaceAll("https?://[^\"]+", collector.url()));
      }
    }
    management.run(ADDED_ADAPTER + ":add(archive=redis.rar)");
    management.run(
        ADDED_ADAPTER
            + "/connection-definitions=added:add(jndi-name=\"java:/eis/added\","
            + " class-name=io.keyway.redis.jca.outbound.RedisManagedConnectionFactory)");
    management.run(
        ADDED_ADAPTER
            + "/connection-definitions=added/config-properties=url:add(value=\"%s\")"
                .formatted(redis.url()));
    server.restart();
    deploy("traced", MONITORED);
  }

  @AfterAll
  static void stopServers() {
    try (RedisServer first = redis;
        OtlpCollector second = collector;
        WildFly last = server) {
      System.out.println(last == null ? "WildFly did not start" : last.log());
    }
  }

  @Test
  void eachKindOfCallHasASpanAndADurationWithoutKeysOrValues() throws Exception {
    assertThat(httpGet(server.url() + "/traced/calls").body()).isEqualTo("done");
    await().atMost(1, MINUTES).until(() -> !findSpans("GET /traced/calls").isEmpty());
    Span request = findSpans("GET /traced/calls").getFirst();
    List<Span> calls =
        collector.spans.stream().filter(span -> span.getKind() == SPAN_KIND_CLIENT).toList();

    assertThat(calls)
        .extracting(
            Span::getName,
            extractAttribute("db.operation.batch.size"),
            extractAttribute("error.type"))
        .containsExactlyInAnyOrder(
            tuple("SET", null, null),
            tuple("GET", null, null),
            tuple("PIPELINE GET", 2L, null),
            tuple("PIPELINE STRLEN", null, null),
            tuple("PIPELINE", 3L, null),
            tuple("MULTI SET", 2L, null),
            tuple("WATCH", null, null),
            tuple("EVAL", null, null), // The rate limiter.
            tuple("HLEN", null, null), // The near cache miss.
            tuple("MULTI INCR", 2L, null), // The onCommit() block.
            tuple("PTTL", null, null),
            tuple("EVAL", null, "SOLD"),
            tuple("GETEX", null, "ERR"),
            tuple("MULTI LLEN", null, "WRONGTYPE"),
            tuple("BLPOP", null, "CANCELLED"),
            tuple("DBSIZE", null, "TIMEOUT"));
    assertThat(request.getKind()).isEqualTo(SPAN_KIND_SERVER);
    for (Span call : calls) {
      Span parent = call.getName().equals("PTTL") ? findSpans("WATCH").getFirst() : request;
      Map<String, Object> attributes = asMap(call.getAttributesList());
      assertThat(call.getParentSpanId()).isEqualTo(parent.getSpanId());
      assertThat(attributes).containsAllEntriesOf(buildExpectedAttributes(call.getName()));
      assertThat(call.getStatus().getCode() == STATUS_CODE_ERROR)
          .isEqualTo(attributes.containsKey("error.type"));
    }
    assertThat(findSpans("EVAL"))
        .extracting(extractAttribute("db.response.status_code"))
        .contains("SOLD");
    await().atMost(1, MINUTES).untilAsserted(() -> assertDurations(calls.size()));
    assertThat(collector.hasSeen(TracedCallsResource.PRIVATE)).isFalse();
    assertThat(collector.hasSeen(TracedCallsResource.PRIVATE.toUpperCase(Locale.ROOT))).isFalse();
  }

  private static void assertDurations(int callCount) {
    Metric duration = findMetric("db.client.operation.duration");
    assertThat(duration.getUnit()).isEqualTo("s");
    assertThat(duration.getHistogram().getDataPointsList())
        .hasSize(callCount)
        .allMatch(point -> point.getCount() == 1 && point.getSum() > 0)
        .allMatch(point -> point.getExplicitBoundsList().contains(0.001))
        .extracting(point -> asMap(point.getAttributesList()))
        .contains(buildExpectedAttributes("PIPELINE GET"));
  }

  @Test
  void thePoolAndTheCachesHaveMetrics() throws Exception {
    httpGet(server.url() + "/traced/cache");
    httpGet(server.url() + "/traced/lease");

    Map<String, Object> used =
        Map.of("db.client.connection.pool.name", "eis/redis", "db.client.connection.state", "used");
    await()
        .atMost(1, MINUTES)
        .untilAsserted(() ->
            assertThat(findMetric("db.client.connection.count").getSum().getDataPointsList())
                .extracting(point -> asMap(point.getAttributesList()), point -> point.getAsInt())
                .contains(tuple(used, 1L)));
    assertThat(collector.metrics)
        .containsKeys("db.client.connection.pending_requests", "db.client.connection.timeouts");
    Map<String, Object> names =
        Map.of("db.client.connection.pool.name", "eis/redis", "keyway.cache.name", "names");
    await()
        .atMost(1, MINUTES)
        .untilAsserted(() ->
            assertThat(findMetric("keyway.cache.misses").getSum().getDataPointsList())
                .extracting(point -> asMap(point.getAttributesList()), point -> point.getAsInt())
                .containsExactly(tuple(names, 1L)));
  }

  @Test
  void readinessReflectsRedisAvailability() throws Exception {
    awaitReadiness(200, "UP");

    redis.suspend();
    try {
      awaitReadiness(503, "TIMEOUT");
    } finally {
      redis.resume();
    }
    awaitReadiness(200, "UP");
    assertThat(getReadiness().body()).doesNotContain(Loopback.HOST);
  }

  @Test
  void anApplicationThatEnablesNeitherHasNoListenerAndNoCheck() throws Exception {
    deploy("plain", "");
    deploy("opted-out", "otel.sdk.disabled=false\nkeyway.telemetry.enabled=off\n" + NO_EXPORT);

    assertThat(httpGet(server.url() + "/traced/implementation").body())
        .isEqualTo("ClientConnection");
    assertThat(httpGet(server.url() + "/plain/implementation").body())
        .isEqualTo("ConnectionHandle");
    assertThat(httpGet(server.url() + "/opted-out/implementation").body())
        .isEqualTo("ConnectionHandle");
    assertThat(getReadiness().body()).containsOnlyOnce("\"name\":\"redis\"");
  }

  @Test
  @Order(Integer.MAX_VALUE - 1) // After the tests that list every span.
  void aTypedMessageContinuesItsSendersTrace() throws Exception {
    String configuration =
        """
        otel.sdk.disabled=false
        otel.exporter.otlp.protocol=http/protobuf
        otel.logs.exporter=none
        otel.metrics.exporter=none
        otel.bsp.schedule.delay=50
        """;
    deploy(
        "typed",
        configuration,
        AttemptResource.class,
        IgnoringBean.class,
        Attempt.class,
        Intake.class);

    assertThat(httpGet(server.url() + "/typed/attempt").body()).isEqualTo("sent");

    await()
        .atMost(1, MINUTES)
        .until(() ->
            !findSpans("GET /typed/attempt").isEmpty() && !findSpans("process attempts").isEmpty());
    assertThat(findSpans("process attempts").getFirst().getParentSpanId())
        .isEqualTo(findSpans("GET /typed/attempt").getFirst().getSpanId());
  }

  @Test
  @Order(Integer.MAX_VALUE) // WildFly then requires a reload, and reports not ready until then.
  void removingAPoolRemovesItsMBean() throws Exception {
    String mbeans = server.url() + "/traced/factories";
    assertThat(httpGet(mbeans).body()).contains("eis/added Name=");

    management.run(ADDED_ADAPTER + ":remove");

    await()
        .atMost(1, MINUTES)
        .untilAsserted(() ->
            assertThat(httpGet(mbeans).body())
                .contains("eis/redis Name=")
                .doesNotContain("eis/added"));
  }

  /** The application has only a message-driven bean, and injects no factory. */
  @Test
  @Order(Integer.MAX_VALUE - 1) // It adds a second readiness check.
  void aBeanHasBacklogMetricsAndDecidesItsOwnApplicationsReadiness() throws Exception {
    deploy("consuming", MONITORED + "prefix=prod", MonitoredBean.class);
    runInDatabase("redis.call('XADD', 'prod:orders', '*', 'reject', 1)");
    runInDatabase("for n = 1, 2 do redis.call('XADD', 'prod:orders', '*', 'n', n) end");

    awaitBacklogMetric("dead_letters", 1);
    awaitBacklogMetric("pending", 2);
    awaitBacklogMetric("lag", 0);
    awaitReadiness(200, "MonitoredBean", "UP");
    assertThat(getReadiness().body()).containsOnlyOnce("MonitoredBean");

    String bean = "/deployment=consuming.war/subsystem=ejb3/message-driven-bean=MonitoredBean";
    management.run(bean + ":stop-delivery");
    awaitReadiness(503, "MonitoredBean", "INACTIVE");
    management.run(bean + ":start-delivery");
    awaitReadiness(200, "MonitoredBean", "UP");

    runInDatabase("redis.call('SET', 'prod:orders', 'not a stream')");
    awaitReadiness(503, "MonitoredBean", "DISCONNECTED");
    runInDatabase("redis.call('DEL', 'prod:orders')");
    awaitReadiness(200, "MonitoredBean", "UP");
  }

  private static void runInDatabase(String script) {
    redis.call("EVAL", "redis.call('SELECT', 2) " + script, "0");
  }

  private static void awaitBacklogMetric(String name, long expected) {
    var attributes =
        Map.of(
            "messaging.destination.name",
            "prod:orders",
            "messaging.consumer.group.name",
            "billing");
    await()
        .atMost(1, MINUTES)
        .untilAsserted(() ->
            assertThat(findMetric("keyway.stream." + name).getGauge().getDataPointsList())
                .extracting(point -> asMap(point.getAttributesList()), point -> point.getAsInt())
                .containsExactly(tuple(attributes, expected)));
  }

  private static void awaitReadiness(int status, String state) {
    awaitReadiness(status, "eis/redis", state);
  }

  private static void awaitReadiness(int status, String name, String state) {
    await()
        .atMost(1, MINUTES)
        .untilAsserted(() -> {
          HttpResponse<String> response = getReadiness();
          assertThat(response.body()).contains("\"" + name + "\":\"" + state + "\"");
          assertThat(response.statusCode()).isEqualTo(status);
        });
  }

  private static HttpResponse<String> getReadiness() throws Exception {
    return httpGet("http://" + Loopback.HOST + ":" + server.managementPort() + "/health/ready");
  }

  private static Map<String, Object> buildExpectedAttributes(String operation) {
    return Map.ofEntries(
        Map.entry("db.system.name", "redis"),
        Map.entry("db.operation.name", operation),
        Map.entry("db.namespace", "2"),
        Map.entry("server.address", Loopback.HOST),
        Map.entry("server.port", (long) redis.port()));
  }

  private static Function<Span, Object> extractAttribute(String key) {
    return span -> asMap(span.getAttributesList()).get(key);
  }

  private static Metric findMetric(String name) {
    return collector.metrics.getOrDefault(name, Metric.getDefaultInstance());
  }

  private static List<Span> findSpans(String name) {
    return collector.spans.stream().filter(span -> span.getName().equals(name)).toList();
  }

  private static void deploy(String name, String configuration) throws Exception {
    deploy(name, configuration, TracedCallsResource.class, MBeanReader.class);
  }

  private static void deploy(String name, String configuration, Class<?>... classes)
      throws Exception {
    var war =
        Archives.war(name, classes)
            .addAsResource(
                new StringAsset(configuration), "META-INF/microprofile-config.properties");
    management.deploy(
        war.getName(), war.as(ZipExporter.class).exportAsInputStream().readAllBytes());
  }

  private static HttpResponse<String> httpGet(String url) throws Exception {
    return HTTP.send(HttpRequest.newBuilder(URI.create(url)).build(), BodyHandlers.ofString());
  }
}
