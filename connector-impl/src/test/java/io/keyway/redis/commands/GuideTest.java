package io.keyway.redis.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Codec;
import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import io.keyway.redis.Transaction;
import io.keyway.redis.fixtures.ManualPage;
import io.keyway.redis.fixtures.RedisServer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The examples of docs/guide.md. */
class GuideTest {
  @AutoClose
  static final RedisServer server = RedisServer.start("--rename-command", "PFADD", "BF.ADD");

  @AutoClose("closeAndWait")
  final RedisClient factory = RedisClient.create(server.url());

  final Redis redis = factory.redis();

  @BeforeEach
  void emptyServer() {
    server.call("FLUSHALL");
  }

  @Test
  void thePageShowsTheseExamples() {
    assertThat(ManualPage.readJavaBlocks("guide.md"))
        .filteredOn(block -> !block.contains("Signup")) // The tests of connector-test run those.
        .isNotEmpty()
        .isEqualTo(ManualPage.readExamples(GuideTest.class));
  }

  @Test
  void redisAndConnections() {
    // example
    redis.set("greeting", "hello");

    try (RedisConnection connection = factory.getConnection()) {
      connection.rpush("jobs", "resize", "upload");
      connection.expire("jobs", Duration.ofHours(1));
    }
    // end
    assertThat(redis.get("greeting")).isEqualTo("hello");
    assertThat(redis.ttl("jobs").expires()).isTrue();
  }

  @Test
  void typedCalls() {
    // example
    redis.zadd("scores", Map.of("ada", 31.0, "grace", 47.0));
    List<Scored<String>> top = redis.zrangeWithScores("scores", 0, 9, SortOrder.DESC);
    Double score = redis.zscore("scores", "linus"); // null: no such member
    Ttl<Duration> ttl = redis.ttl("scores"); // exists() is true, expires() is false
    // end
    assertThat(top).containsExactly(new Scored<>("grace", 47), new Scored<>("ada", 31));
    assertThat(score).isNull();
    assertThat(ttl).isEqualTo(Ttl.persistent());
  }

  @Test
  void rawCalls() {
    // example
    Reply reply = redis.execute("CONFIG", "GET", "maxmemory-policy");
    String policy = reply.asList().get(1).asString();
    // end
    assertThat(policy).isEqualTo("noeviction");
  }

  @Test
  void options() {
    redis.zadd("scores", Map.of("ada", 0.0, "grace", 47.0));
    // example
    boolean first = redis.set("mail:17", "sent", When.NX, Expiry.in(Duration.ofDays(1)));
    List<String> scorers = redis.zrange("scores", ScoreRange.atLeast(0).excludingMin());

    XAddOptions capped = XAddOptions.DEFAULT.trim(Trim.maxlen(10_000).approximately());
    redis.xadd("events", Map.of("type", "login"), capped);
    // end
    assertThat(first).isTrue();
    assertThat(scorers).containsExactly("grace");
    assertThat(redis.xlen("events")).isOne();
  }

  @Test
  void codecs() {
    byte[] png = {(byte) 0x89, 'P', 'N', 'G'};
    // example
    redis.with(Codec.BYTES).set("logo", png);

    Codec<Instant> instants =
        Codec.of(
            time -> time.toString().getBytes(UTF_8),
            bytes -> Instant.parse(new String(bytes, UTF_8)));
    BlockingCommands<String, Instant> logins = redis.with(instants);
    logins.hset("last-login", "ada", Instant.now());
    Instant last = logins.hget("last-login", "ada");
    // end
    assertThat(redis.with(Codec.BYTES).get("logo")).isEqualTo(png);
    assertThat(redis.hget("last-login", "ada")).isEqualTo(last.toString());
  }

  @Test
  void async() {
    redis.set("title", "Keyway");
    // example
    CompletableFuture<String> title = redis.async().get("title");
    CompletableFuture<Long> visits = redis.async().incr("visits");
    CompletableFuture<String> heading = title.thenCombine(visits, (t, n) -> t + " #" + n);
    // end
    assertThat(heading.join()).isEqualTo("Keyway #1");
  }

  @Test
  void pipelines() {
    // example
    long total;
    try (RedisConnection connection = factory.getConnection();
        Pipeline pipeline = connection.pipeline()) {
      pipeline.sadd("visitors", "ada");
      Pending<Long> visits = pipeline.incr("visits");
      pipeline.sync();
      total = visits.get();
    }
    // end
    assertThat(total).isOne();
  }

  @Test
  void transactions() {
    // example
    try (RedisConnection connection = factory.getConnection()) {
      Transaction transfer = connection.multi();
      transfer.decrby("account:1", 10);
      transfer.incrby("account:2", 10);
      transfer.exec();
    }
    // end
    assertThat(redis.mget("account:1", "account:2")).containsExactly("-10", "10");
  }

  @Test
  void watch() {
    redis.set("stock", "1");
    // example
    boolean sold;
    try (RedisConnection connection = factory.getConnection()) {
      sold =
          connection.watch(
              List.of("stock"),
              10,
              transaction -> {
                boolean available = Long.parseLong(connection.get("stock")) > 0;
                if (available) {
                  transaction.decr("stock");
                }
                return available;
              });
    }
    // end
    assertThat(sold).isTrue();
    assertThat(redis.get("stock")).isEqualTo("0");
  }

  @Test
  void scripts() {
    redis.set("lock", "token-17");
    // example
    Script release =
        Script.of(
            "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1]) or 0");
    boolean released = redis.eval(release, List.of("lock"), "token-17").asBoolean();
    // end
    assertThat(released).isTrue();
    assertThat(redis.exists("lock")).isFalse();
  }

  @Test
  void scans() {
    redis.mset(Map.of("session:1", "a", "session:2", "b", "other", "c"));
    // example
    for (String key : redis.scan(ScanOptions.matching("session:*").count(500))) {
      redis.unlink(key);
    }
    // end
    assertThat(redis.keys("*")).containsExactly("other");
  }

  // example
  static Command<Boolean> bloomAdd(String key, String item) {
    return Command.named("BF.ADD").key(key).value(item).shareable().returning(Reply::asBoolean);
  }

  // end

  @Test
  void ownCommands() {
    // example
    boolean added = redis.execute(bloomAdd("seen", "ada"));
    // end
    assertThat(added).isTrue();
  }
}
