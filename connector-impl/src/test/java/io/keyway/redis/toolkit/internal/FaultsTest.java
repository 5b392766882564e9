package io.keyway.redis.toolkit.internal;

import static io.keyway.redis.Polling.waitUntil;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.toolkit.DistributedLock;
import io.keyway.redis.toolkit.HeldLock;
import io.keyway.redis.toolkit.OnceGuard;
import io.keyway.redis.toolkit.RateLimiter;
import io.keyway.redis.toolkit.Toolkit;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The toolkit when the network or the server fails, or its scope closes. */
class FaultsTest {
  private static final Duration LONG = ofHours(1);
  private static final String KEY = "keyway:lock:{job}";

  private final RedisServer server = RedisServer.start();
  private final FaultRelay relay = FaultRelay.to(server);
  private final RedisClient relayed = RedisClient.create(relay.url() + "?commandTimeout=60s");
  private final RedisClient near = RedisClient.create(server.url() + "?commandTimeout=60s");

  @AfterEach
  void close() {
    relayed.closeAndWait();
    near.closeAndWait();
    relay.close();
    server.close();
  }

  @Test
  void aLimiterTimesOutBeforeCommandTimeoutAndThenFailsWithoutSending() {
    RateLimiter limiter = near.toolkit().slidingWindow("api", 100, LONG);
    limiter.withTimeout(ofHours(1)).tryAcquire("ann");
    server.suspend();

    assertThatThrownBy(() -> limiter.tryAcquire("ann")).hasMessageContaining("1s");
    assertThatThrownBy(() -> limiter.tryAcquire("bob"))
        .hasMessageContaining("circuit breaker is open");

    server.resume();
    Awaitility.await().ignoreExceptions().until(() -> limiter.tryAcquire("bob").remaining() == 99);
  }

  // Unknown outcomes

  @Test
  void anAcquireThatIsInterruptedInFlightIsReleased() {
    DistributedLock lock = createWarmLock(relayed);
    relay.holdReplies();
    Caller caller = new Caller(lock::tryAcquire);
    waitUntil(this::isLocked);

    assertThat(caller.interrupt()).isEqualTo(Reason.INTERRUPTED);

    waitUntil(() -> !isLocked());
  }

  @Test
  void anAcquireThatTimesOutIsReleased() {
    try (RedisClient shortTimeout = RedisClient.create(relay.url() + "?commandTimeout=1s")) {
      DistributedLock lock = createWarmLock(shortTimeout);
      Object earlier = server.call("GET", KEY);
      relay.holdReplies();

      assertThat(catchReason(lock::tryAcquire)).isEqualTo(Reason.TIMEOUT);

      relay.releaseReplies();
      waitUntil(() -> !isLocked() && !earlier.equals(server.call("GET", KEY)));
    }
  }

  @Test
  void anAcquireWhoseSocketIsLostIsReleased() {
    DistributedLock lock = createWarmLock(relayed);
    relay.holdReplies();
    Caller caller = new Caller(lock::tryAcquire);
    waitUntil(this::isLocked);

    relay.closeAllSockets();
    relay.releaseReplies();

    assertThat(caller.failure.join()).isEqualTo(Reason.CONNECTION_LOST);
    waitUntil(() -> !isLocked());
  }

  @Test
  void aGrantThatArrivesAfterLeaseTimeIsRejected() {
    createWarmLock(relayed);
    relay.delay(ofMillis(150));

    assertThat(catchReason(relayed.toolkit().lock("job", ofMillis(100))::tryAcquire))
        .isEqualTo(Reason.TIMEOUT);
  }

  @Test
  void aClaimWhoseReplyIsLostDoesNotBlockTheRetry() {
    OnceGuard guard = relayed.toolkit().onceGuard("pay", LONG);
    guard.claim("loads the script");
    relay.holdReplies();
    Caller caller = new Caller(() -> guard.claim("17"));
    waitUntil(() -> server.call("GET", "keyway:once:{pay:17}") != null);

    assertThat(caller.interrupt()).isEqualTo(Reason.INTERRUPTED);

    relay.releaseReplies();
    assertThat(guard.claim("17").isFirst()).isTrue();
  }

  // Renewal

  @Test
  void aLockIsRenewedDespiteALostSocketAndAScriptFlush() {
    HeldLock held = relayed.toolkit().lock("job", ofSeconds(2)).acquire(LONG);
    server.call("SCRIPT", "FLUSH");
    relay.disconnectOnNextReply();

    waitUntil(() -> server.countCommandCalls("PEXPIRE") >= 4);

    assertThat(relay.droppedReplyCount()).isOne();
    assertThat(held.release()).isTrue();
  }

  @Test
  void aHolderIsNotifiedOfTheLossWhileRedisIsUnresponsive() {
    HeldLock held = relayed.toolkit().lock("job", ofSeconds(1)).acquire(LONG);
    CompletableFuture<Boolean> heldWhenNotified = new CompletableFuture<>();
    held.onLost(() -> {
      throw new IllegalStateException("a faulty action");
    });
    held.onLost(() -> heldWhenNotified.complete(held.isHeld()));

    relay.holdReplies();

    assertThat(heldWhenNotified.join()).isFalse();
    relay.releaseReplies();
    assertThat(held.release()).isFalse();
    assertThat(isLocked()).isFalse();
  }

  @Test
  void blockingLossActionsShareABoundedNumberOfThreads() {
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    AtomicInteger finishedCount = new AtomicInteger();
    CompletableFuture<Void> unblock = new CompletableFuture<>();
    try (Toolkit.Scope scope = near.toolkit().openScope()) {
      for (int i = 0; i < 300; i++) {
        scope
            .lock("job" + i, LONG)
            .acquire(LONG)
            .onLost(() -> {
              threads.add(Thread.currentThread());
              unblock.join();
              finishedCount.incrementAndGet();
            });
      }
    }

    unblock.complete(null);

    waitUntil(() -> finishedCount.get() == 300);
    assertThat(threads.size()).isLessThanOrEqualTo(8);
  }

  @Test
  void closeSuppressesAFailureAndReleaseThrowsIt() {
    HeldLock closed = near.toolkit().lock("a").acquire(LONG);
    HeldLock released = near.toolkit().lock("b").acquire(LONG);
    server.stop();

    closed.close();

    assertThat(closed.isHeld()).isFalse();
    assertThat(catchReason(released::release)).isIn(Reason.CONNECT_FAILED, Reason.CONNECTION_LOST);
  }

  @Test
  void theToolkitNeedsNoLeaseEvenWithoutSharing() {
    try (RedisClient unshared = RedisClient.create(server.url() + "?sharing=false&maxLeases=1");
        RedisConnection onlyLease = unshared.lease()) {
      Toolkit toolkit = unshared.toolkit();

      assertThat(toolkit.lock("job").acquire(LONG).release()).isTrue();
      assertThat(toolkit.tokenBucket("api", 1, LONG).tryAcquire("ann").allowed()).isTrue();
      assertThat(onlyLease.get(KEY)).isNotNull();
    }
  }

  // Waiters

  @Test
  void aWaiterFindsAReleaseThatItsSubscriptionMissed() {
    near.toolkit().lock("job", LONG).acquire(LONG);
    var waiter =
        ConcurrentCallers.runInBackground(() -> near.toolkit().lock("job", LONG).acquire(LONG));
    waitUntil(this::hasWaiters);
    server.call("DEL", KEY);

    server.call("CLIENT", "KILL", "TYPE", "pubsub");

    assertThat(waiter.join().release()).isTrue();
  }

  @Test
  void whenTheFirstWaiterAbortsTheNextTakesOverAndNothingLeaks() {
    DistributedLock lock = near.toolkit().lock("job", LONG);
    HeldLock held = lock.acquire(LONG);
    Caller first = new Caller(() -> lock.acquire(LONG));
    waitUntil(this::hasWaiters);
    Caller second = new Caller(() -> lock.acquire(LONG).close());
    waitUntil(() -> second.thread.getState() == Thread.State.TIMED_WAITING);

    assertThat(first.interrupt()).isEqualTo(Reason.INTERRUPTED);
    held.close();

    assertThat(second.failure.join()).isNull();
    waitUntil(() -> server.call("PUBSUB", "CHANNELS").equals(List.of()));
    waitUntil(() -> near.diagnostics().subscriptions() == 0);
  }

  @Test
  void theIoThreadCannotJoinTheWaitQueue() {
    DistributedLock lock = relayed.toolkit().lock("job", LONG);
    lock.acquire(LONG);
    new Caller(() -> lock.acquire(LONG));
    waitUntil(this::hasWaiters);
    relay.holdReplies();

    var inCallback =
        relayed
            .redis()
            .async()
            .get(KEY)
            .thenApply(any -> catchReason(() -> lock.acquire(ofSeconds(1))));
    relay.releaseReplies();

    waitUntil(inCallback::isDone);
    assertThat(inCallback.join()).isEqualTo(Reason.REFUSED);
  }

  @Test
  void aReleaseThatNobodyWaitsForPublishesNothing() {
    createWarmLock(near);

    assertThat(server.countCommandCalls("PUBLISH")).isZero();
  }

  @Test
  void aLoginWithoutChannelAccessCanReleaseAndGetsAnErrorOnWait() {
    server.call("ACL", "SETUSER", "mute", "on", ">pw", "~keyway:*", "resetchannels", "+@all");
    try (RedisClient noChannelAccess = RedisClient.create("redis://mute:pw@" + server.address())) {
      DistributedLock lock = noChannelAccess.toolkit().lock("job", LONG);
      HeldLock held = lock.acquire(LONG);
      server.call("APPEND", KEY, " wanted");

      assertThat(catchThrowableOfType(RedisException.class, () -> lock.acquire(LONG)))
          .hasMessageContaining("NOPERM");
      assertThat(held.release()).isTrue();
    }
  }

  // Owners

  @Test
  void closingAScopeEndsOnlyItsOwnLocksAndWaiters() {
    Toolkit.Scope scope = near.toolkit().openScope();
    DistributedLock lock = scope.openScope().namespace("keyway").lock("job", LONG);
    HeldLock held = lock.acquire(LONG);
    HeldLock otherScopeLock = near.toolkit().lock("other", LONG).acquire(LONG);
    CompletableFuture<Void> lossNotified = new CompletableFuture<>();
    held.onLost(() -> lossNotified.complete(null));
    Caller waiter = new Caller(() -> lock.acquire(LONG));
    waitUntil(this::hasWaiters);

    scope.close();

    lossNotified.join();
    assertThat(waiter.failure.join()).isEqualTo(Reason.CLOSED);
    assertThat(catchReason(lock::tryAcquire)).isEqualTo(Reason.CLOSED);
    assertThat(otherScopeLock.isHeld()).isTrue();
    assertThat(isLocked()).as("taken, since its holder may still be at work").isTrue();
    held.close();
    assertThat(isLocked()).isFalse();
  }

  @Test
  void closingTheClientEndsItsLocksAndWaiters() {
    DistributedLock lock = near.toolkit().lock("job", LONG);
    HeldLock held = lock.acquire(LONG);
    CompletableFuture<Void> lossNotified = new CompletableFuture<>();
    held.onLost(() -> lossNotified.complete(null));
    Caller waiter = new Caller(() -> lock.acquire(LONG));
    waitUntil(this::hasWaiters);

    near.closeAndWait();

    assertThat(lossNotified).isDone();
    assertThat(held.isHeld()).isFalse();
    assertThat(waiter.failure.join()).isEqualTo(Reason.CLOSED);
    held.close();
  }

  /** Connects and loads the scripts, so that the next request is the acquire itself. */
  private static DistributedLock createWarmLock(RedisClient client) {
    DistributedLock lock = client.toolkit().lock("job", LONG);
    lock.acquire(LONG).close();
    return lock;
  }

  private boolean isLocked() {
    return server.call("GET", KEY) instanceof String state && state.contains(" ");
  }

  private boolean hasWaiters() {
    return server.call("GET", KEY) instanceof String state && state.endsWith(" wanted");
  }

  private static Reason catchReason(ThrowingCallable call) {
    RedisException failure = catchThrowableOfType(RedisException.class, call);
    return failure == null ? null : failure.reason();
  }

  /** A call on a dedicated thread. */
  private static final class Caller {
    final CompletableFuture<Reason> failure = new CompletableFuture<>();
    final Thread thread;

    Caller(ThrowingCallable call) {
      thread = new Thread(() -> failure.completeAsync(() -> catchReason(call), Runnable::run));
      thread.start();
    }

    Reason interrupt() {
      thread.interrupt();
      return failure.join();
    }
  }
}
