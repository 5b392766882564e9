package io.keyway.redis.contract;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Pending;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Transaction;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Keeps shared sockets, returned leases and a held one busy, and fails if any call does. */
final class Traffic implements AutoCloseable {
  private final Instant end = Instant.now().plus(ContractTestBase.LONG);
  private final List<CompletableFuture<Void>> callers = new ArrayList<>();
  private final List<AtomicLong> rounds = new ArrayList<>();
  private final RedisConnection held;
  private volatile boolean stopped;

  Traffic(RedisClient client) {
    held = client.lease();
    repeat(n -> assertThat(client.redis().incr("shared")).isEqualTo(n));
    repeat(n -> {
      try (RedisConnection lease = client.lease()) {
        Transaction transaction = lease.multi();
        Pending<Long> count = transaction.incr("returned");
        transaction.exec();
        assertThat(count.get()).isEqualTo(n);
      }
    });
    repeat(n -> {
      held.execute("MULTI");
      held.execute("INCR", "held");
      assertThat(held.execute("EXEC").asList()).map(reply -> reply.asLong()).containsExactly(n);
    });
    awaitProgress();
  }

  private void repeat(Consumer<Long> call) {
    AtomicLong done = new AtomicLong();
    rounds.add(done);
    Runnable caller =
        () -> {
          while (!stopped && Instant.now().isBefore(end)) {
            call.accept(done.get() + 1);
            done.incrementAndGet();
          }
        };
    callers.add(CompletableFuture.runAsync(caller, task -> new Thread(task).start()));
  }

  /** Waits until each caller has completed five more rounds. */
  void awaitProgress() {
    for (int i = 0; i < callers.size(); i++) {
      CompletableFuture<Void> caller = callers.get(i);
      AtomicLong done = rounds.get(i);
      long targetRounds = done.get() + 5;
      waitUntilAsserted(() -> assertThat(caller.isDone() || done.get() >= targetRounds).isTrue());
      caller.getNow(null);
    }
  }

  @Override
  public void close() {
    stopped = true;
    callers.forEach(CompletableFuture::join);
    held.close();
  }
}
