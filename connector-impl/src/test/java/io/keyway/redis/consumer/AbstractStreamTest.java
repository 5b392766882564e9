package io.keyway.redis.consumer;

import static io.keyway.redis.Polling.await;

import io.keyway.redis.Pipeline;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.commands.StreamEntry;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.messaging.StreamKeys;
import io.keyway.redis.messaging.StreamListener;
import io.keyway.redis.messaging.StreamMessage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One server, with the stream "s" and its group "g". Entries are numbered in their field "n". */
abstract class AbstractStreamTest {
  static final StreamKeys KEYS = StreamKeys.of("s");

  static RedisServer server;
  static RedisClient client;
  static Redis redis;

  @RegisterExtension final ConsumerExtension beans = new ConsumerExtension();

  /** The messages passed to {@link #recordMessage}. */
  final List<StreamMessage> messages = Collections.synchronizedList(new ArrayList<>());

  @BeforeAll
  static void startServer() {
    server = RedisServer.start("--hz", "100");
    client = RedisClient.create(server.url() + "?commandTimeout=30s");
    redis = client.redis();
  }

  @AfterAll
  static void stopServer() {
    client.closeAndWait();
    server.close();
  }

  @BeforeEach
  void flushServer() {
    server.call("FLUSHALL");
  }

  StreamConsumer startConsumer(StreamListener listener, String... properties) {
    return startConsumerAt(server.url(), listener, properties);
  }

  StreamConsumer startConsumerAt(String url, StreamListener listener, String... properties) {
    Stream<String> defaults = Stream.of("stream=s", "group=g", "retryDelay=1ms");
    return beans.startStreamConsumer(
        url, listener, Stream.concat(defaults, Stream.of(properties)).toArray(String[]::new));
  }

  void recordMessage(StreamMessage message) {
    messages.add(message);
  }

  List<Integer> getDeliveredNumbers() {
    return List.copyOf(messages).stream().map(AbstractStreamTest::parseNumber).toList();
  }

  static int parseNumber(StreamMessage message) {
    return Integer.parseInt(message.field("n"));
  }

  static List<Integer> range(int from, int to) {
    return IntStream.range(from, to).boxed().toList();
  }

  static void addEntries(int from, int to) {
    try (RedisConnection connection = client.getConnection();
        Pipeline pipeline = connection.pipeline()) {
      range(from, to).forEach(n -> pipeline.xadd("s", Map.of("n", n.toString())));
    }
  }

  /** Has another consumer read some entries, and never acknowledge them. */
  static void readAs(String consumer, int count) {
    server.call("XREADGROUP", "GROUP", "g", consumer, "COUNT", "" + count, "STREAMS", "s", ">");
  }

  static void createGroup(String name) {
    server.call("XGROUP", "CREATE", "s", name, "0", "MKSTREAM");
  }

  static List<String> listConsumerNames() {
    return redis.xinfoConsumers("s", "g").stream().map(each -> each.name()).toList();
  }

  static List<StreamEntry<String, String>> readDeadLetters() {
    return redis.xrange(KEYS.deadLetters("g"), "-", "+");
  }

  static void awaitDrained(StreamConsumer consumer) {
    await().until(() -> consumer.countLag() == 0 && consumer.countPending() == 0);
  }
}
