package io.keyway.redis.consumer.typed;

import static io.keyway.redis.Polling.waitUntil;

import io.keyway.redis.Codec;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.messaging.MessageSender;
import io.keyway.redis.messaging.StreamKeys;
import io.keyway.redis.messaging.TypedListener;
import io.keyway.redis.messaging.TypedMessage;
import io.keyway.redis.spi.ExtensionContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** One server, with the typed stream "s" of integers. Each consumer has a client of its own. */
abstract class AbstractTypedTest {
  static final StreamKeys KEYS = StreamKeys.ofTyped("keyway", "s");
  static final Codec<Integer> INTEGERS =
      Codec.of(
          number -> Codec.STRING.encode(number.toString()),
          bytes -> Integer.valueOf(Codec.STRING.decode(bytes)));

  static RedisServer server;

  /** The payloads passed to {@link #recordPayload}. */
  final Queue<Integer> payloads = new ConcurrentLinkedQueue<>();

  private final List<AutoCloseable> resources = new ArrayList<>();

  String url;
  Redis redis;
  MessageSender<Integer> sender;

  @BeforeAll
  static void startServer() {
    server = RedisServer.start("--hz", "100");
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @BeforeEach
  void flushAndConnect() {
    server.call("FLUSHALL");
    connectTo(server.url());
  }

  @AfterEach
  void closeResources() throws Exception {
    for (AutoCloseable resource : resources.reversed()) {
      resource.close();
    }
    resources.clear();
  }

  void connectTo(String serverUrl) {
    url = serverUrl;
    RedisClient client = createClient(url);
    redis = client.redis();
    sender = MessageSender.of(client, "s", INTEGERS);
  }

  RedisClient createClient(String serverUrl) {
    RedisClient client = RedisClient.create(serverUrl);
    resources.add(client::closeAndWait);
    return client;
  }

  AutoCloseable startConsumer(TypedListener<TypedMessage<Integer>> listener, String... properties) {
    return startConsumerAt(url, listener, properties);
  }

  /** Parses each of {@code properties} as {@code name=value}. */
  AutoCloseable startConsumerAt(
      String serverUrl, TypedListener<TypedMessage<Integer>> listener, String... properties) {
    Map<String, String> all = new HashMap<>(Map.of("retryDelay", "1ms"));
    for (String property : properties) {
      String[] parts = property.split("=", 2);
      all.put(parts[0], parts[1]);
    }
    var context = ExtensionContext.of(createClient(serverUrl));
    AutoCloseable consumer = context.consume("s", INTEGERS, all, listener);
    resources.add(consumer);
    return consumer;
  }

  void recordPayload(TypedMessage<Integer> message) {
    payloads.add(message.payload());
  }

  void awaitPayloadCount(int count) {
    waitUntil(() -> payloads.size() >= count);
  }

  long countPending() {
    return redis.xinfoGroups(KEYS.stream()).getFirst().pending();
  }

  String readDeadLetters() {
    return server.call("XRANGE", KEYS.deadLetters("default"), "-", "+").toString();
  }
}
