package io.keyway.redis.pool;

import static io.keyway.redis.Polling.waitUntil;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.config.Settings;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.transport.Endpoint;
import io.keyway.redis.transport.RedisSocket;
import io.keyway.redis.transport.Role;
import io.keyway.redis.util.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;

/** Random schedules of borrowers and faults, racing with the event loop. */
class LeasePoolPropertiesTest {
  private static final int MAX_LEASES = 3;
  private static final int MAX_WAITERS = 5;
  private static final Duration LONG_TIMEOUT = Duration.ofSeconds(60);

  enum Step {
    ACQUIRE,
    ACQUIRE_WITH_SHORT_TIMEOUT,
    CANCEL_OLDEST,
    CANCEL_NEWEST,
    RELEASE,
    RELEASE_NOT_REUSABLE,
    DISCARD,
    CUT_ALL,
    AWAIT_GRANT
  }

  private static RedisServer server;
  private static FaultRelay relay;
  private static IoThread io;

  @BeforeContainer
  static void start() {
    server = RedisServer.start();
    relay = FaultRelay.to(server);
    io = new IoThread();
  }

  @AfterContainer
  static void stop() {
    io.stop();
    relay.close();
    server.close();
  }

  @Property(tries = 100, seed = "4")
  void noScheduleLosesCapacityOrLeasesASocketTwice(
      @ForAll @Size(min = 20, max = 80) List<Step> steps) {
    Settings settings =
        Settings.fromUrl(relay.url() + "?maxLeases=" + MAX_LEASES + "&maxWaiters=" + MAX_WAITERS);
    Node node = new Node(new Endpoint(io, settings.address(), settings, Role.STANDALONE));
    try {
      Borrowers borrowers = new Borrowers(node.leases());
      for (Step step : steps) {
        borrowers.runStep(step);
        PoolCounts counts = node.leases().counts();
        assertThat(counts.sockets()).isBetween(counts.leased() + counts.idle(), MAX_LEASES);
        assertThat(counts.waiters()).isLessThanOrEqualTo(MAX_WAITERS);
      }
      borrowers.finish();
      assertThat(borrowers.doubleLeaseCount).hasValue(0);
      waitUntil(() -> canLeaseFullCapacity(node.leases()));
    } finally {
      node.close();
    }
  }

  /** Polled, since a disconnect that is still in progress can fail a connect. */
  private static boolean canLeaseFullCapacity(LeasePool pool) {
    List<RedisSocket> sockets = new ArrayList<>();
    for (int i = 0; i < MAX_LEASES; i++) {
      sockets.add(pool.acquire(Deadline.after(LONG_TIMEOUT)).exceptionally(e -> null).join());
    }
    sockets.removeIf(socket -> socket == null);
    sockets.forEach(pool::discard);
    return Set.copyOf(sockets).size() == MAX_LEASES;
  }

  private static final class Borrowers {
    final LeasePool pool;
    final List<CompletableFuture<RedisSocket>> requests = new ArrayList<>();
    final AtomicInteger pendingCount = new AtomicInteger();
    final Queue<RedisSocket> held = new ConcurrentLinkedQueue<>();
    final Set<RedisSocket> leased = ConcurrentHashMap.newKeySet();
    final AtomicInteger doubleLeaseCount = new AtomicInteger();

    Borrowers(LeasePool pool) {
      this.pool = pool;
    }

    void runStep(Step step) {
      requests.removeIf(CompletableFuture::isDone);
      switch (step) {
        case ACQUIRE -> acquire(Deadline.after(LONG_TIMEOUT));
        case ACQUIRE_WITH_SHORT_TIMEOUT -> acquire(Deadline.after(MICROSECONDS.toNanos(300)));
        case CANCEL_OLDEST -> requests.stream().findFirst().ifPresent(each -> each.cancel(false));
        case CANCEL_NEWEST -> requests.stream().reduce((a, b) -> b).ifPresent(b -> b.cancel(false));
        case RELEASE, RELEASE_NOT_REUSABLE, DISCARD -> release(step);
        case CUT_ALL -> relay.closeAllSockets();
        case AWAIT_GRANT -> waitUntil(() -> !held.isEmpty() || pendingCount.get() == 0);
      }
    }

    private void acquire(Deadline deadline) {
      pendingCount.incrementAndGet();
      CompletableFuture<RedisSocket> grant = pool.acquire(deadline);
      requests.add(grant);
      var _ =
          grant.whenComplete((socket, refusal) -> {
            if (socket != null) {
              doubleLeaseCount.addAndGet(leased.add(socket) ? 0 : 1);
              held.add(socket);
            }
            pendingCount.decrementAndGet();
          });
    }

    private void release(Step step) {
      RedisSocket socket = held.poll();
      if (socket == null) {
        return;
      }
      leased.remove(socket);
      if (step == Step.DISCARD) {
        pool.discard(socket);
      } else {
        pool.release(
            socket,
            CompletableFuture.completedFuture(null),
            step == Step.RELEASE ? LeaseState.NEEDS_RESET : LeaseState.UNUSABLE);
      }
    }

    /** Releases sockets until every request has completed. */
    void finish() {
      waitUntil(() -> {
        release(Step.RELEASE);
        return pendingCount.get() == 0 && held.isEmpty();
      });
    }
  }
}
