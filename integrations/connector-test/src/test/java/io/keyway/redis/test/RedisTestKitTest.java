package io.keyway.redis.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.Codec;
import io.keyway.redis.Pending;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisException;
import io.keyway.redis.cdi.JsonCodec;
import io.keyway.redis.cdi.RedisStream;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.messaging.MessageSender;
import io.keyway.redis.messaging.SendOptions;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.DistributedLock;
import io.keyway.redis.toolkit.HeldLock;
import io.keyway.redis.toolkit.OnceGuard;
import io.keyway.redis.toolkit.Toolkit;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedisTestKitTest {
  private static final Duration HOUR = Duration.ofHours(1);

  @AutoClose private static final RedisServer SERVER = RedisServer.start();

  @RegisterExtension
  final KeywayExtension keyway = KeywayExtension.flushingDatabase(SERVER.url() + "/2");

  public record Parcel(String id, int grams) {}

  @RepeatedTest(2)
  void eachTestStartsWithAnEmptyDatabaseAndTheOtherDatabasesStay(
      Redis redis, Toolkit toolkit, RepetitionInfo repetition) {
    assertThat(redis.incr("count")).isOne();
    assertThat(toolkit.lock("never-released").tryAcquire()).isPresent();
    assertThat(SERVER.call("INCR", "in-database-0"))
        .isEqualTo((long) repetition.getCurrentRepetition());
  }

  @Test
  void onCommitWritesFollowTheOutcome(RedisTestKit kit, Redis redis) {
    Codec<Parcel> json = JsonCodec.of(Parcel.class);
    kit.runAndRollBack(() -> redis.onCommit().incr("count"));
    assertThatThrownBy(() ->
            kit.runAndCommit(() -> {
              redis.onCommit().incr("count");
              throw new IOException();
            }))
        .isInstanceOf(IOException.class);

    Pending<Long> count =
        kit.callAndCommit(() -> {
          redis.onCommit().with(json).set("parcel", new Parcel("a", 1));
          assertThat(redis.get("parcel")).isNull();
          return redis.onCommit().incr("count");
        });

    assertThat(count.get()).isOne();
    assertThat(redis.with(json).get("parcel")).isEqualTo(new Parcel("a", 1));
    assertThatThrownBy(() -> redis.onCommit().incr("count")).isInstanceOf(RedisException.class);
  }

  @Test
  void aTransactionThatIsMarkedForRollbackDoesNotCommit(
      RedisTestKit kit, Redis redis, TransactionSynchronizationRegistry registry) {
    assertThatThrownBy(() ->
            kit.runAndCommit(() -> {
              redis.onCommit().incr("count");
              registry.setRollbackOnly();
            }))
        .hasMessageContaining("marked for rollback");

    assertThat(redis.get("count")).isNull();
  }

  @Test
  void aLockIsHeldUntilTheTransactionEndsAndItsLossRollsBack(
      RedisTestKit kit, Toolkit toolkit, Redis redis) {
    DistributedLock lock = toolkit.lock("report", Duration.ofSeconds(1));
    kit.runAndCommit(() -> {
      lock.acquire(HOUR).close();
      kit.runAndCommit(() -> assertThat(lock.tryAcquire()).isEmpty());
    });

    assertThatThrownBy(() ->
            kit.runAndCommit(() -> {
              try (HeldLock held = lock.tryAcquire().orElseThrow()) {
                CompletableFuture<Void> loss = new CompletableFuture<>();
                held.onLost(() -> loss.complete(null));
                redis.onCommit().incr("count");
                redis.del("keyway:lock:{report}");
                loss.get(30, TimeUnit.SECONDS);
              }
            }))
        .hasMessageContaining("was lost before the commit");
    assertThat(redis.get("count")).isNull();
  }

  @Test
  void aRedlockIsHeldUntilTheTransactionEnds(RedisTestKit kit, Toolkit toolkit) {
    try (RedisServer secondServer = RedisServer.start();
        RedisServer thirdServer = RedisServer.start();
        RedisClient second = RedisClient.create(secondServer.url());
        RedisClient third = RedisClient.create(thirdServer.url())) {
      DistributedLock lock =
          toolkit.redlock("report", HOUR, List.of(kit.getFactory(), second, third));
      kit.runAndCommit(() -> {
        lock.acquire(HOUR).close();
        kit.runAndCommit(() -> assertThat(lock.tryAcquire()).isEmpty());
        lock.tryAcquire().orElseThrow().close();
      });

      assertThat(lock.tryAcquire(Duration.ofSeconds(30))).isPresent();
    }
  }

  @Test
  void guardsAndCachesFollowTheOutcome(RedisTestKit kit, Toolkit toolkit) {
    OnceGuard guard = toolkit.onceGuard("payments", HOUR);
    Cache<String> cache = toolkit.cache("names", Codec.STRING, HOUR);
    cache.get("7", _ -> "old");
    RedisTestKit.Block<RuntimeException> payment =
        () -> {
          OnceGuard.Claim claim = guard.claim("form");
          claim.releaseOnRollback();
          claim.complete("receipt");
        };

    kit.runAndRollBack(payment);
    kit.runAndCommit(payment);
    kit.runAndCommit(() -> {
      cache.evict("7");
      kit.runAndCommit(() -> assertThat(cache.get("7", _ -> "old")).isEqualTo("old"));
    });

    assertThat(guard.claim("form").earlierResult()).contains("receipt");
    assertThat(cache.get("7", _ -> "new")).isEqualTo("new");
  }

  @Test
  void itShowsWhatSendersHaveCommitted(
      RedisTestKit kit, @RedisStream("parcels") MessageSender<Parcel> sender) {
    kit.runAndRollBack(() -> sender.send(new Parcel("dropped", 1)));
    kit.runAndCommit(() -> {
      sender.send(new Parcel("last", 4), SendOptions.delay(HOUR.multipliedBy(2)));
      sender.send(new Parcel("delayed", 3), SendOptions.delay(HOUR));
      kit.createSender("parcels", Parcel.class).send(new Parcel("first", 2));
      assertThat(kit.listSentMessages("parcels", Parcel.class)).isEmpty();
    });
    assertThat(kit.listSentMessages("parcels", Parcel.class))
        .containsExactly(new Parcel("first", 2));

    kit.moveDelayedMessages(kit.getStreamKey("parcels"));

    assertThat(kit.listSentMessages("parcels", Parcel.class))
        .extracting(Parcel::id)
        .containsExactly("first", "delayed", "last");
  }

  @Test
  void itShowsWhatWasPublished(RedisTestKit kit, Redis redis) {
    ChannelRecorder news = kit.recordChannel("news");
    kit.runAndRollBack(() -> redis.onCommit().publish("news", "dropped"));
    assertThat(news.listMessages()).isEmpty();

    kit.runAndCommit(() -> redis.onCommit().publish("news", "sent"));

    assertThat(news.listMessages()).containsExactly("sent");
  }

  @ParameterizedTest
  @ValueSource(strings = {"local", "xa"})
  void aTransactionalFactoryRejectsOrdinaryWrites(String level) {
    RedisTestKit kit = new RedisTestKit(SERVER.url() + "/3", Map.of("transactionLevel", level));
    try {
      Redis redis = kit.getFactory().redis();
      kit.runAndRollBack(() -> redis.onCommit().incr(level));
      kit.runAndCommit(() -> {
        assertThatThrownBy(() -> redis.incr(level)).hasMessageContaining("onCommit");
        redis.onCommit().incr(level);
      });
      assertThat(redis.get(level)).isEqualTo("1");
    } finally {
      kit.stopAdapter();
    }
  }
}
