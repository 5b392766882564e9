package io.keyway.redis.jca.tx;

import static io.keyway.redis.Polling.waitUntil;
import static io.keyway.redis.RedisException.Reason.LIMIT_EXCEEDED;
import static io.keyway.redis.RedisException.Reason.ROLLED_BACK;
import static io.keyway.redis.jca.tx.FakeServer.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.jca.tx.FakeServer.FakeTransaction;
import io.keyway.redis.toolkit.HeldLock;
import io.keyway.redis.toolkit.OnceGuard;
import io.keyway.redis.toolkit.Toolkit;
import jakarta.resource.ResourceException;
import jakarta.transaction.Status;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Locks and claims at the completion of a transaction. */
class LockCompletionTest {
  private static final Duration LONG = Duration.ofHours(1);

  @AutoClose private final RedisServer server = RedisServer.start();
  @AutoClose private final FakeServer app = new FakeServer(server.url(), "none");
  private final Toolkit toolkit = app.factory.toolkit();
  private final AtomicBoolean lost = new AtomicBoolean();

  LockCompletionTest() throws ResourceException {}

  private HeldLock acquireLock(String name) {
    return toolkit.lock(name, LONG).acquire(LONG);
  }

  private HeldLock acquireShortLeaseLock(String name) {
    HeldLock held = toolkit.lock(name, Duration.ofSeconds(3)).acquire(LONG);
    held.onLost(() -> lost.set(true));
    return held;
  }

  private void deleteKeyAndAwaitLoss(String name) {
    server.call("DEL", "keyway:lock:{" + name + "}");
    waitUntil(lost::get);
  }

  private boolean isLocked(String name) {
    return server.call("GET", "keyway:lock:{" + name + "}") instanceof String value
        && value.startsWith("@");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLockThatIsLostBeforeTheCommitRollsBack(boolean lostBeforeClose) {
    FakeTransaction transaction = app.begin();
    try (HeldLock _ = acquireShortLeaseLock("seat")) {
      app.redis.onCommit().incr("sold");
      if (lostBeforeClose) {
        deleteKeyAndAwaitLoss("seat");
      }
    }
    deleteKeyAndAwaitLoss("seat");

    assertThat(assertFails(ROLLED_BACK, false, transaction::commit)).hasMessageContaining("seat");
    assertThat(server.call("GET", "sold")).isNull();
  }

  @Test
  void aLockFromOutsideTheTransactionRollsBackIfItIsLostAfterItsRelease() {
    HeldLock held = acquireShortLeaseLock("seat");
    FakeTransaction transaction = app.begin();
    assertThat(held.release()).isTrue();
    deleteKeyAndAwaitLoss("seat");

    assertFails(ROLLED_BACK, false, transaction::commit);
  }

  @Test
  void aTransactionThatOnlyClosesALostLockCommits() throws Exception {
    HeldLock held = acquireShortLeaseLock("leader");
    deleteKeyAndAwaitLoss("leader");
    FakeTransaction transaction = app.begin();
    held.close();

    transaction.commit();
  }

  @Test
  void aScopeThatClosesInsideTheTransactionDoesNotRollBack() throws Exception {
    FakeTransaction transaction = app.begin();
    try (Toolkit.Scope scope = toolkit.openScope()) {
      scope.lock("seat", LONG).acquire(LONG).close();
    }
    assertThat(isLocked("seat")).isTrue();

    transaction.commit();

    assertThat(isLocked("seat")).isFalse();
  }

  @Test
  void releaseNowAfterCloseDoesNotRollBack() throws Exception {
    FakeTransaction transaction = app.begin();
    HeldLock held = acquireLock("seat");
    held.close();
    assertThat(held.releaseNow()).isTrue();

    transaction.commit();
  }

  @Test
  void aLockIsHeldUntilQueuedWritesAreApplied() throws Exception {
    FakeTransaction transaction = app.begin();
    try (HeldLock _ = acquireLock("seat")) {
      app.redis.onCommit().incr("sold");
    }
    server.call("CONFIG", "SET", "maxmemory", "1");

    transaction.commit();

    assertThat(isLocked("seat")).isTrue();
    server.call("CONFIG", "SET", "maxmemory", "0");
    waitUntil(() -> !isLocked("seat"));
    assertThat(server.call("GET", "sold")).isEqualTo("1");
  }

  @Test
  void anUnknownOutcomeReleasesLocksAndLeavesClaimsPending() {
    OnceGuard guard = toolkit.onceGuard("pay", LONG);
    FakeTransaction transaction = app.begin();
    acquireLock("seat").close();
    OnceGuard.Claim claim = guard.claim("17");
    claim.releaseOnRollback();
    claim.complete("receipt");
    transaction.suspend();

    transaction.entry.complete(Status.STATUS_UNKNOWN);

    assertThat(isLocked("seat")).isFalse();
    OnceGuard.Claim repeat = guard.claim("17");
    assertThat(repeat.isFirst()).isFalse();
    assertThat(repeat.earlierResult()).isEmpty();
  }

  @Test
  @Tag("crashes")
  void aTransactionHoldsAtMost10000ReleasedLocks() throws Exception {
    FakeTransaction transaction = app.begin();
    for (int i = 0; i < 10_000; i++) {
      acquireLock("seat" + i).close();
    }

    assertFails(LIMIT_EXCEEDED, false, () -> acquireLock("excess"));
    acquireLock("seat0").close();
    transaction.commit();

    assertThat(isLocked("excess")).isFalse();
    assertThat(isLocked("seat0")).isFalse();
    assertThat(isLocked("seat9999")).isFalse();
  }
}
