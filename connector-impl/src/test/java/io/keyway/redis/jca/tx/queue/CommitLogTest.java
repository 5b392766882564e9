package io.keyway.redis.jca.tx.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Command;
import io.keyway.redis.client.ClientRegistry;
import io.keyway.redis.config.Settings;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.jca.tx.queue.CommitLog.Result;
import io.keyway.redis.jca.tx.write.Committer;
import io.keyway.redis.jca.tx.write.RetryScheduler;
import io.keyway.redis.jca.tx.write.WriteBuffer;
import io.keyway.redis.spi.HashSlots;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * Single attempts of a block, in orders and numbers that the background retries make too slowly.
 */
class CommitLogTest {
  private static final List<Command<?>> INCREMENT = List.of(Command.of("INCR", "n"));

  @AutoClose private final RedisServer server = RedisServer.start();
  @AutoClose private final ClientRegistry clients = new ClientRegistry();
  private final Settings settings = Settings.fromUrl(server.url());
  private final AtomicLong failedCommits = new AtomicLong();
  private final Committer committer = new Committer(clients, settings, failedCommits);
  private final CommitQueue queue =
      new CommitQueue(settings, committer, new RetryScheduler(clients, Thread::startVirtualThread));
  private final CommitLog log = queue.log;

  private Result resolve(Marker marker) {
    return committer.withConnection(connection -> log.resolve(connection, marker));
  }

  private void runBlock(Marker marker) {
    committer.withConnection(connection -> log.runBlock(connection, marker, INCREMENT));
  }

  @Test
  void anAttemptThatArrivesAfterItWasTakenAsNotRunIsAborted() {
    Marker late = log.createMarker(HashSlots.NONE);
    assertThat(resolve(late)).isEqualTo(Result.NOT_RUN);

    assertThatThrownBy(() -> runBlock(late)).hasMessageContaining("aborted");

    Marker retry = log.createMarker(HashSlots.NONE);
    runBlock(retry);
    assertThat(resolve(retry)).isEqualTo(Result.RAN);
    assertThat(server.call("GET", "n")).isEqualTo("1");
  }

  @Test
  void onAServerThatEvictsAnAnchorProvesThatAnAttemptDidNotRun() {
    server.call("SET", "evicted", "x");
    server.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
    server.call("CONFIG", "SET", "maxmemory", "1");
    await().until(() -> server.call("DBSIZE").equals(0L));
    server.call("CONFIG", "SET", "maxmemory", "0");
    Marker withoutAnchor = log.createMarker(HashSlots.NONE);
    assertThat(resolve(withoutAnchor)).isEqualTo(Result.UNKNOWN);

    log.removeLater(withoutAnchor, () -> committer);

    await().until(() -> resolve(log.createMarker(HashSlots.NONE)) == Result.NOT_RUN);
  }

  @Test
  void aMarkerThatAnotherJvmMayHaveRemovedProvesNothing() {
    assertThat(resolve(new Marker(HashSlots.NONE, "old", 1, ""))).isEqualTo(Result.UNKNOWN);
  }

  @Test
  void aBlockThatGetsNoReplyIsReportedAndNeverGivenUp() {
    server.call("CONFIG", "SET", "proto-max-bulk-len", "1048576");
    WriteBuffer buffer = new WriteBuffer(Integer.MAX_VALUE);
    var result =
        buffer.add(Command.of("RPUSH", "list", "x".repeat(1_048_577)), HashSlots.NONE, null);
    CommitBlock block = new CommitBlock(queue, committer, buffer, false);

    for (int attempt = 0; attempt < 1000 && !block.isStuck(); attempt++) {
      assertThat(block.tryApply()).isNotNull();
    }
    assertThat(failedCommits).hasValue(1);
    server.call("CONFIG", "SET", "proto-max-bulk-len", "2097152");

    await().until(() -> block.tryApply() == null);
    assertThat(result.get().asLong()).isOne();
  }
}
