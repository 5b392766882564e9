package io.keyway.redis.toolkit.internal;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.toolkit.DistributedLock;
import io.keyway.redis.toolkit.HeldLock;
import io.keyway.redis.toolkit.internal.Topologies.Deployment;
import io.keyway.redis.toolkit.internal.Topologies.InEach;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** With leases of an hour, only a message can wake a waiter before the test's timeout. */
class LockTest {
  private static final Duration LONG = ofHours(1);
  private static final String KEY = "lock:{job}";

  @InEach
  void oneHolderAtATimeAndEachHasAHigherToken(Deployment deployment) {
    DistributedLock lock = deployment.toolkit().lock("job");
    HeldLock first = lock.tryAcquire().orElseThrow();

    assertThat(first.isHeld()).isTrue();
    assertThat(lock.tryAcquire()).isEmpty();
    assertThat(deployment.otherToolkit().lock("job").tryAcquire(ofMillis(20))).isEmpty();
    assertThatExceptionOfType(RedisException.class)
        .isThrownBy(() -> lock.acquire(ofMillis(20)))
        .withMessageEndingWith(":lock:{job} was not acquired within wait=20ms")
        .matches(e -> e.reason() == Reason.TIMEOUT && !e.mayHaveRun());
    assertThat(first.release()).isTrue();
    assertThat(first.isHeld()).isFalse();

    try (HeldLock second = lock.acquire(ChronoUnit.FOREVER.getDuration())) {
      assertThat(second.fencingToken()).isGreaterThan(first.fencingToken());
      assertThat(first.release()).isFalse();
      assertThat(lock.tryAcquire()).isEmpty();
    }
  }

  @InEach
  void contendersOfTwoClientsNeverOverlapAndMissNoRelease(Deployment deployment) {
    var locks =
        List.of(
            deployment.toolkit().lock("job", LONG), deployment.otherToolkit().lock("job", LONG));
    AtomicInteger inside = new AtomicInteger();
    List<Long> tokens = Collections.synchronizedList(new ArrayList<>());

    ConcurrentCallers.runAll(
        12,
        caller -> {
          for (int iteration = 0; iteration < 15; iteration++) {
            try (HeldLock held = locks.get(caller % 2).acquire(LONG)) {
              assertThat(inside.incrementAndGet()).isOne();
              tokens.add(held.fencingToken());
              assertThat(deployment.executeOnKey("GET", KEY).asString())
                  .matches("@\\d+ " + held.fencingToken() + " .+");
              inside.decrementAndGet();
            }
          }
          return caller;
        });

    assertThat(tokens).hasSize(180).isSorted().doesNotHaveDuplicates();
  }

  @InEach
  void waitersForManyLocksShareOneSubscription(Deployment deployment) {
    List<String> names = IntStream.range(0, 8).mapToObj(i -> "job" + i).toList();
    List<HeldLock> heldLocks =
        names.stream().map(name -> deployment.toolkit().lock(name, LONG).acquire(LONG)).toList();
    List<CompletableFuture<HeldLock>> waiters =
        names.stream()
            .map(name ->
                ConcurrentCallers.runInBackground(
                    () -> deployment.otherToolkit().lock(name).acquire(LONG)))
            .toList();
    for (String name : names) {
      await()
          .pollInterval(ofMillis(5))
          .until(() ->
              deployment.executeOnKey("GET", "lock:{" + name + "}").asString().endsWith(" wanted"));
    }

    assertThat(deployment.otherClient().diagnostics().subscriptions()).isOne();
    heldLocks.forEach(HeldLock::close);
    assertThat(waiters).allMatch(waiter -> waiter.join().release());
  }

  @InEach
  void aWaiterGetsTheLockOfAHolderThatDied(Deployment deployment) {
    deployment
        .client()
        .redis()
        .execute("SET", deployment.namespace() + ":" + KEY, "7 dead", "PX", "150");

    assertThat(deployment.toolkit().lock("job", LONG).acquire(LONG).release()).isTrue();
  }

  @InEach
  void tokensIncreaseAfterTheKeyIsRemoved(Deployment deployment) {
    DistributedLock lock = deployment.toolkit().lock("job", LONG);
    HeldLock first = lock.acquire(LONG);
    first.close();
    assertThat(deployment.executeOnKey("GET", KEY).asString()).isEqualTo("" + first.fencingToken());
    assertThat(ofMillis(deployment.executeOnKey("PTTL", KEY).asLong()))
        .isBetween(ofMinutes(55), ofMinutes(61));

    deployment.executeOnKey("DEL", KEY);

    try (HeldLock second = lock.acquire(LONG)) {
      assertThat(second.fencingToken()).isGreaterThan(first.fencingToken());
    }
  }

  @InEach
  void tokensIncreaseWhenTheClockIsBehindTheLastToken(Deployment deployment) {
    long ahead = (System.currentTimeMillis() + LONG.toMillis()) * 1000;
    deployment.client().redis().set(deployment.namespace() + ":" + KEY, "" + ahead);

    for (int i = 1; i <= 2; i++) {
      try (HeldLock held = deployment.toolkit().lock("job").acquire(LONG)) {
        assertThat(held.fencingToken()).isEqualTo(ahead + i);
      }
    }
  }

  @InEach
  void aReplacedHolderIsNotifiedAndCannotReleaseItsSuccessor(Deployment deployment) {
    HeldLock old = deployment.toolkit().lock("job", ofMillis(1500)).acquire(LONG);
    CompletableFuture<String> notifiedThread = new CompletableFuture<>();
    old.onLost(() -> notifiedThread.complete(Thread.currentThread().getName()));
    deployment.executeOnKey("DEL", KEY);
    HeldLock successor = deployment.otherToolkit().lock("job", LONG).acquire(LONG);

    assertThat(notifiedThread.join()).endsWith("-listener");
    assertThat(old.isHeld()).isFalse();
    assertThat(old.release()).isFalse();
    assertThat(deployment.readRemainingTime(KEY)).isGreaterThan(ofMinutes(55));
    assertThat(successor.release()).isTrue();

    CompletableFuture<Thread> late = new CompletableFuture<>();
    old.onLost(() -> late.complete(Thread.currentThread()));
    assertThat(late).isCompletedWithValue(Thread.currentThread());
  }

  @InEach
  void anInterruptedHolderStillReleases(Deployment deployment) {
    HeldLock held = deployment.toolkit().lock("job").acquire(LONG);

    Thread.currentThread().interrupt();
    boolean released = held.release();

    assertThat(Thread.interrupted()).isTrue();
    assertThat(released).isTrue();
  }

  @InEach
  void timesOutOfRangeAreRefusedByName(Deployment deployment) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> deployment.toolkit().lock("job", ofMillis(30)))
        .withMessageStartingWith("leaseTime must be between 100ms and");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> deployment.toolkit().lock("job").tryAcquire(ofMillis(-1)))
        .withMessageStartingWith("the wait must not be negative");
  }
}
