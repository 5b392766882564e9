package io.keyway.redis.sessions.store;

import static io.keyway.redis.sessions.store.TestNode.getList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.RedisException;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.LogCapture;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.spi.CallListener;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.spi.ResourceScope;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class StandaloneSessionStoreTest extends SessionStoreContract {
  @AutoClose private static final RedisServer REDIS = RedisServer.start();

  private record Immutable(String name, Instant time, int count) implements Serializable {}

  private record Mutable(List<String> names) implements Serializable {}

  @Override
  String getUrl() {
    return REDIS.url();
  }

  private String getKey(String id) {
    return first.store.repository.getKey(id);
  }

  @Test
  void theLayoutIsFormatVersionOne() {
    String id = "0123456789abcdef" + "x".repeat(32);
    String key = "keyway:sessions:shop/a+%7B:{9}:9f9f5111f7b27a781f1f1ddde5ebc2dd";
    try (var node = new TestNode(getUrl(), "shop/a {");
        SessionHandle session = node.store.createSession(id, 60, TestNode.NO_ACTIVATION)) {
      session.setAttribute("user", "alice");
      session.save();
    }

    assertThat((List<?>) REDIS.call("HKEYS", key))
        .map(String::valueOf)
        .containsExactlyInAnyOrder(
            "format",
            "id",
            "digest",
            "created",
            "accessed",
            "timeout",
            "version",
            "size",
            "a:user",
            "v:user");
    assertThat(REDIS.call("HMGET", key, "format", "id", "timeout", "size"))
        .isEqualTo(List.of("1", id, "60", "16"));
    String index = "keyway:sessions:shop/a+%7B:{9}:expiry";
    assertThat(REDIS.call("ZRANGE", index, "0", "-1")).isEqualTo(List.of(key));
    assertThat(List.of((Long) REDIS.call("TTL", key), (Long) REDIS.call("TTL", index)))
        .allMatch(ttl -> ttl > 3600 && ttl <= 3660);
  }

  @Test
  void readingWritesNothingAndTransfersOnlyWhatChanged() {
    var sparseMap = new HashMap<String, String>(1024); // Its capacity differs once deserialized.
    sparseMap.put("a", "b");
    String id = first.createSession(Map.of("large", new byte[100_000], "map", sparseMap));
    second.readAttributes(id);
    long sentBytes = readStatistic("total_net_output_bytes");
    long receivedBytes = readStatistic("total_net_input_bytes");
    long scriptCount = REDIS.countCommandCalls("evalsha");

    Consumer<SessionHandle> readAll =
        session -> session.getAttributeNames().forEach(session::getAttribute);
    second.runRequest(id, readAll);
    first.runRequest(id, readAll.andThen(session -> session.setAttribute("a", 1)));
    second.runRequest(id, readAll.andThen(session -> session.setAttribute("a", 1)));

    assertThat(REDIS.countCommandCalls("evalsha") - scriptCount).isEqualTo(1 + 2 + 1);
    assertThat(readStatistic("total_net_output_bytes") - sentBytes).isLessThan(50_000);
    assertThat(readStatistic("total_net_input_bytes") - receivedBytes).isLessThan(50_000);
  }

  private static long readStatistic(String name) {
    return Long.parseLong(REDIS.info("stats").get(name));
  }

  @Test
  void onlyDeeplyImmutableValuesSkipChangeDetection() {
    assertThat(List.of("a", 1, Level.INFO, Instant.EPOCH, new Immutable("a", Instant.EPOCH, 1)))
        .allMatch(AttributeCodec::isImmutable);
    assertThat(
            List.of(
                new int[0], new Instant[0], new AtomicInteger(), List.of(), new Mutable(List.of())))
        .noneMatch(AttributeCodec::isImmutable);
  }

  @Test
  void parallelRequestsOnOneNodeShareTheirObjects() throws Exception {
    String id = first.createSession(Map.of("list", new ArrayList<>()));
    try (ExecutorService executor = Executors.newFixedThreadPool(8)) {
      List<Future<?>> requests = new ArrayList<>();
      for (int i = 0; i < 400; i++) {
        requests.add(
            executor.submit(() ->
                second.runRequest(
                    id,
                    session -> {
                      List<Object> list = getList(session);
                      synchronized (list) {
                        list.add(list.size());
                      }
                    })));
      }
      for (Future<?> request : requests) {
        request.get();
      }
    }

    assertThat(first.readAttributes(id))
        .isEqualTo(Map.of("list", IntStream.range(0, 400).boxed().toList()));
  }

  @Test
  void theLocalCacheIsBounded() {
    String id = first.createSession(Map.of("a", new byte[150_000]));
    Object cached = first.readAttributes(id).get("a");
    first.createSession(Map.of("a", new byte[150_000]));
    assertThat(first.readAttributes(id).get("a")).isSameAs(cached);

    first.createSession(Map.of("a", new byte[150_000]));
    first.createSession(Map.of("a", new byte[150_000]));
    assertThat(first.readAttributes(id).get("a")).isNotSameAs(cached).isEqualTo(cached);
  }

  @Test
  void aValueThatCannotBeStoredFailsAndLeavesThePreviousOne() {
    String id = first.createSession(Map.of("a", 1, "list", new ArrayList<>()));
    first.runRequest(
        id,
        session -> {
          assertThatThrownBy(() -> session.setAttribute("a", new Object()))
              .hasMessageContainingAll("\"a\"", "java.lang.Object is not Serializable");
          assertThatThrownBy(() -> session.setAttribute("a", new File("a")))
              .hasMessageContainingAll("\"a\"", "java.io.File", "keyway.serialization.allow");
          assertThatThrownBy(() -> session.setAttribute("a", new byte[TestNode.MAX_BYTES]))
              .hasMessageContainingAll("\"a\"", "keyway.sessions.maxBytes");
        });
    assertThatThrownBy(() -> first.runRequest(id, session -> getList(session).add(new Object())))
        .hasMessageContainingAll("\"list\"", "not Serializable");
    assertThatThrownBy(() ->
            first.runRequest(id, session -> getList(session).add(new byte[TestNode.MAX_BYTES])))
        .hasMessageContaining("keyway.sessions.maxBytes");

    assertThat(first.readAttributes(id)).isEqualTo(Map.of("a", 1, "list", List.of()));
  }

  @Test
  void theSizeLimitHoldsForParallelRequests() {
    String id = first.createSession(Map.of());
    try (SessionHandle slow = first.loadSession(id)) {
      slow.setAttribute("a", new byte[150_000]);
      second.runRequest(id, session -> session.setAttribute("b", new byte[150_000]));

      assertThatThrownBy(slow::save).hasMessageContaining("keyway.sessions.maxBytes");
    }
    assertThat(first.readAttributes(id)).containsOnlyKeys("b");
  }

  @Test
  void aSessionThatNoLongerDeserializesIsLoggedAndEnded() {
    String id = first.createSession(Map.of("a", 1, "b", 2));
    REDIS.call("HSET", getKey(id), "a:b", "not serialized");

    try (var log = new LogCapture()) {
      assertThat(second.readAttributes(id)).isNull();
      assertThat(log.findContaining("Discarding")).singleElement().asString().doesNotContain(id);
    }
    assertThat(first.readAttributes(id)).isNull();
    assertThat(second.removeExpiredSessions()).containsExactly(id + " 1");
  }

  @Test
  void anUnreadableValueOfALaterDeploymentEndsTheSessionOnlyWhenItIsRead() {
    String id = first.createSession(Map.of("a", 1, "b", 2));
    String version = new AttributeVersions(Long.MAX_VALUE).createVersion();
    REDIS.call("HSET", getKey(id), "a:b", "not serialized", "v:b", version);

    second.runRequest(id, session -> session.setAttribute("a", 2));
    assertThat(REDIS.call("HGET", getKey(id), "v:b")).isEqualTo(version);
    second.runRequest(id, session -> assertThat(session.getAttribute("b")).isNull());
    assertThat(second.readAttributes(id)).isNull();
  }

  @Test
  void aFailureToDeserializeDuringUndeploymentEndsNoSession() {
    String id = first.createSession(Map.of("a", 1));
    REDIS.call("HSET", getKey(id), "a:a", "not serialized");
    second.store.markStopping();

    assertThatThrownBy(() -> second.readAttributes(id)).hasMessageContaining("being undeployed");
    assertThat(first.readAttributes(id)).isEqualTo(Map.of("a", 1));
  }

  @Test
  void aSessionThatAnotherNodeUsesDoesNotExpire() {
    String id = first.createSession(Map.of());
    String key = getKey(id);
    String index = key.substring(0, key.lastIndexOf(':')) + ":expiry";
    REDIS.call("ZADD", index, "1", key); // As if the first deadline had passed.

    assertThat(second.removeExpiredSessions()).isEmpty();
    assertThat(REDIS.call("ZCOUNT", index, "0", "1")).isEqualTo(0L);
    assertThat(second.readAttributes(id)).isEmpty();
  }

  @Test
  void anExpiredSessionIsNeitherLoadedNorSaved() {
    String id = first.createSession(Map.of("a", 1));
    first.runRequest(
        id,
        session -> {
          REDIS.call("HSET", getKey(id), "accessed", "1");
          session.setAttribute("a", 2);
        });

    assertThat(first.readAttributes(id)).isNull();
  }

  @Test
  void aTimeoutOfZeroOrLessMeansNever() {
    for (int seconds : List.of(0, -1)) {
      String id = first.createSession(Map.of());
      first.runRequest(id, session -> session.setTimeout(seconds));
      REDIS.call("HSET", getKey(id), "accessed", "1");

      second.runRequest(id, session -> assertThat(session.getTimeout()).isEqualTo(seconds));
      assertThat(REDIS.call("TTL", getKey(id))).isEqualTo(-1L);
    }
  }

  @Test
  void aWriteThatAFailoverLostIsNotServedFromTheLocalCache() {
    String id = first.createSession(Map.of("a", 1));
    REDIS.call("COPY", getKey(id), id);
    first.runRequest(id, session -> session.setAttribute("a", 2));
    REDIS.call("RENAME", id, getKey(id));
    second.runRequest(id, session -> session.setAttribute("a", 3));

    assertThat(first.readAttributes(id)).isEqualTo(Map.of("a", 3));
  }

  @Test
  void aRequestInFlightDoesNotWriteToALaterSessionWithTheSameId() {
    String id = first.createSession(Map.of());
    first.runRequest(
        id,
        session -> {
          REDIS.call("HINCRBY", getKey(id), "created", "1");
          session.setAttribute("a", 1);
        });

    assertThat(first.readAttributes(id)).isEmpty();
  }

  @Test
  void applicationsAreApartAndMalformedIdsFindNothing() {
    String id = first.createSession(Map.of());
    try (var other = new TestNode(getUrl(), "other")) {
      assertThat(other.readAttributes(id)).isNull();
    }
    assertThat(List.of("", "short", id + "\u00e9", id.repeat(3), id.substring(0, 40)))
        .allMatch(each -> first.readAttributes(each) == null);
  }

  @Test
  void anOutageFailsWithoutTheIdAndDropsUnsavedChanges() {
    try (FaultRelay relay = FaultRelay.to(REDIS);
        var node = new TestNode(relay.url(), applicationName)) {
      String id = node.createSession(Map.of("list", new ArrayList<>()));
      try (RedisServer stopped = RedisServer.start();
          SessionHandle session = node.loadSession(id)) {
        getList(session).add("unsaved");
        relay.retarget(stopped);
        stopped.stop();
        relay.closeAllSockets();

        assertThatThrownBy(session::save)
            .isInstanceOf(RedisException.class)
            .hasMessageContaining("cannot save the HTTP session")
            .hasMessageNotContaining(id);
        assertThatThrownBy(() -> node.loadSession(id))
            .isInstanceOf(RedisException.class)
            .hasMessageContaining("cannot load the HTTP session")
            .hasMessageNotContaining(id);
      }
      relay.retarget(REDIS);

      await()
          .ignoreExceptions()
          .untilAsserted(
              () -> assertThat(node.readAttributes(id)).isEqualTo(Map.of("list", List.of())));
    }
  }

  /** A span is built only from what a {@link CallListener} receives. */
  @Test
  void theCallListenerReceivesNoSessionId() {
    List<String> calls = new CopyOnWriteArrayList<>();
    CallListener listener = (name, _, _) -> failure -> calls.add(name + " " + failure);
    var settings = new SessionSettings(applicationName, 100, 100, Duration.ofSeconds(1));
    String id = first.createSession(Map.of("list", new ArrayList<>()));
    try (ResourceScope scope = ExtensionContext.of(first.client).openScope(listener);
        SessionHandle session =
            new SessionStore(scope, settings, getClass().getClassLoader())
                .loadSession(id, true, TestNode.NO_ACTIVATION)) {
      session.changeId(true);
      getList(session).add(new byte[100]);
      assertThatThrownBy(session::save).hasMessageContaining("keyway.sessions.maxBytes");
      session.invalidate(() -> {});
    }

    assertThat(calls).hasSize(4).anyMatch(call -> call.contains("SESSIONSIZE"));
    assertThat(calls.toString()).doesNotContain(id.substring(0, 16)); // The prefix of both ids.
  }

  @Test
  void theRightsInTheManualSuffice() throws IOException {
    Matcher rule =
        Pattern.compile("(?s)## HTTP sessions.*?```\\w*\\R(.*?)```")
            .matcher(Files.readString(Path.of("../../docs/acl.md")));
    assertThat(rule.find()).isTrue();
    REDIS.call(
        ("ACL SETUSER sessions on >secret +hello +ping " + rule.group(1).strip()).split("\\s+"));

    try (var node = new TestNode("redis://sessions:secret@" + REDIS.address(), "restricted")) {
      String id = node.createSession(Map.of("a", 1, "b", 2));
      node.runRequest(id, session -> session.setTimeout(0));
      node.runRequest(id, session -> session.removeAttribute("b"));
      assertThat(node.store.isAvailable(id)).isFalse();
      node.store.repository.expireNow(node.store.repository.getKey(id));
      REDIS.call("HSET", node.store.repository.getKey(id), "version", "other");
      assertThat(node.removeExpiredSessions()).containsExactly(id + " 1");
    }
  }
}
