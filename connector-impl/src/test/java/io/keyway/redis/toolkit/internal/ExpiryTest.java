package io.keyway.redis.toolkit.internal;

import static io.keyway.redis.Polling.waitUntil;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.toolkit.DistributedLock;
import io.keyway.redis.toolkit.HeldLock;
import io.keyway.redis.toolkit.OnceGuard;
import io.keyway.redis.toolkit.Toolkit;
import io.keyway.redis.toolkit.internal.Topologies.Deployment;
import io.keyway.redis.toolkit.internal.Topologies.InEach;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The expiry of locks and claims in format version 2, and their coexistence with version 1. */
class ExpiryTest {
  private static final Duration LONG = ofHours(1);
  private static final String LONG_MILLIS = Long.toString(LONG.toMillis());

  @InEach
  void expiredKeysAreDeletedWithoutAnotherAccess(Deployment deployment) {
    String namespace = deployment.namespace() + "[*{%";
    Redis redis = deployment.client().redis();
    redis.set("other" + deployment.namespace() + ":once:{pay:1}", "@1 pending other");
    try (RedisClient terminated = RedisClient.create(deployment.url())) {
      Toolkit toolkit = terminated.toolkit().namespace(namespace);
      for (int i = 0; i < 100; i++) {
        toolkit.onceGuard("pay", ofMillis(500)).claim("id" + i).complete("receipt");
      }
      toolkit.lock("abandoned", ofSeconds(2)).acquire(LONG);
    }

    try (RedisClient successor = RedisClient.create(deployment.url())) {
      successor.toolkit().namespace(namespace).onceGuard("other", LONG).claim("live");

      waitUntil(() -> redis.keys(deployment.namespace() + "*").size() == 1);
    }
    assertThat(redis.keys(deployment.namespace() + "*")).allMatch(k -> k.endsWith("{other:live}"));
    assertThat(redis.exists("other" + deployment.namespace() + ":once:{pay:1}")).isTrue();
  }

  @InEach
  void aWaiterAcquiresALockWhoseHolderStoppedRenewing(Deployment deployment) {
    try (Toolkit.Scope scope = deployment.otherToolkit().openScope()) {
      scope.lock("job", ofSeconds(2)).acquire(LONG);
    }

    assertThat(deployment.toolkit().lock("job", LONG).acquire(LONG).release()).isTrue();
  }

  @InEach
  void locksOfBothVersionsExcludeEachOther(Deployment deployment) {
    DistributedLock lock = deployment.toolkit().lock("job", LONG);
    long oldToken = runVersion1(deployment, "lock-acquire", "lock:{job}", "old").asLong();
    assertThat(lock.tryAcquire()).isEmpty();
    var waiter = ConcurrentCallers.runInBackground(() -> lock.acquire(LONG));
    waitUntil(() -> deployment.executeOnKey("GET", "lock:{job}").asString().endsWith(" wanted"));

    assertThat(runVersion1(deployment, "lock-release", "lock:{job}", "old").asLong()).isOne();
    HeldLock held = waiter.join();

    assertThat(held.fencingToken()).isGreaterThan(oldToken);
    assertThat(runVersion1(deployment, "lock-acquire", "lock:{job}", "old").asLong()).isNegative();
    assertThat(runVersion1(deployment, "lock-release", "lock:{job}", "old").asLong()).isZero();
    assertThat(held.release()).isTrue();
    assertThat(runVersion1(deployment, "lock-acquire", "lock:{job}", "old").asLong())
        .isGreaterThan(held.fencingToken());
  }

  @InEach
  void claimsOfBothVersionsExcludeEachOther(Deployment deployment) {
    OnceGuard guard = deployment.toolkit().onceGuard("pay", LONG);
    runVersion1(deployment, "once-claim", "once:{pay:pending}", "pending old");
    runVersion1(deployment, "once-claim", "once:{pay:done}", "done @1 receipt");
    guard.claim("new");

    assertThat(guard.claim("pending").isFirst()).isFalse();
    assertThat(guard.claim("done").earlierResult()).contains("@1 receipt");
    assertThat(runVersion1(deployment, "once-claim", "once:{pay:new}", "pending old").isNull())
        .isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"-scan", "-getrange"})
  void theKeysOfALoginThatCannotSweepHaveATtl(String aclRule) {
    try (RedisServer server = RedisServer.start();
        RedisClient client = RedisClient.create(server.url())) {
      server.call("ACL", "SETUSER", "default", aclRule);
      OnceGuard guard = client.toolkit().onceGuard("pay", LONG);
      guard.claim("pending");
      guard.claim("done").complete("receipt");
      client.toolkit().lock("job", LONG).acquire(LONG);

      for (String key : List.of("once:{pay:pending}", "once:{pay:done}", "lock:{job}")) {
        assertThat((Long) server.call("PTTL", "keyway:" + key)).isBetween(1L, LONG.toMillis());
      }
      assertThat(guard.claim("done").earlierResult()).contains("receipt");
    }
  }

  /** Runs a script of the release with format version 1, copied unchanged into the resources. */
  private static Reply runVersion1(Deployment deployment, String name, String key, String owner) {
    return deployment
        .client()
        .redis()
        .eval(
            Script.fromResource(ExpiryTest.class, "format1/" + name + ".lua"),
            List.of(deployment.namespace() + ":" + key),
            List.of(owner, LONG_MILLIS));
  }
}
