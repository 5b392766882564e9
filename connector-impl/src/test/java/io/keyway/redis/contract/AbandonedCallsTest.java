package io.keyway.redis.contract;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.RedisException.Reason.CANCELLED;
import static io.keyway.redis.RedisException.Reason.CONNECTION_LOST;
import static io.keyway.redis.RedisException.Reason.INTERRUPTED;
import static io.keyway.redis.RedisException.Reason.QUEUE_FULL;
import static io.keyway.redis.RedisException.Reason.TIMEOUT;
import static io.keyway.redis.contract.Failures.assertMayHaveRun;
import static io.keyway.redis.contract.Failures.assertNotRun;
import static io.keyway.redis.contract.Failures.assertRefusedAtOnce;
import static io.keyway.redis.contract.Failures.catchFailure;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Codec;
import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Timeouts, cancels and interrupts. */
class AbandonedCallsTest extends ContractTestBase {
  /** How a call is abandoned once it has reached the state under test. */
  enum AbandonMode {
    BLOCKING_TIMEOUT(TIMEOUT),
    ASYNCHRONOUS_TIMEOUT(TIMEOUT),
    CANCEL(CANCELLED),
    INTERRUPT(INTERRUPTED);

    final Reason reason;

    AbandonMode(Reason reason) {
      this.reason = reason;
    }
  }

  /** Starts INCR and abandons it. An event-driven mode first waits for {@code awaitProgress}. */
  private static void abandonIncr(
      AbandonMode mode, RedisConnection connection, Runnable awaitProgress) {
    // Long enough for an open socket to be written to on a busy machine.
    RedisConnection shortTimeout = connection.withTimeout(Duration.ofMillis(400));
    switch (mode) {
      case BLOCKING_TIMEOUT -> shortTimeout.incr("n");
      case ASYNCHRONOUS_TIMEOUT -> shortTimeout.async().incr("n").join();
      case CANCEL -> {
        CompletableFuture<Long> call = connection.async().incr("n");
        awaitProgress.run();
        assertThat(call.cancel(false)).isTrue();
        assertThat(call).isCancelled();
        call.join();
      }
      case INTERRUPT -> {
        Caller<Long> call =
            Caller.start(() -> {
              RedisException failure = catchFailure(() -> connection.incr("n"));
              assertThat(Thread.currentThread().isInterrupted()).isTrue();
              throw failure;
            });
        awaitProgress.run();
        call.awaitParked().thread().interrupt();
        call.join();
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aCommandNotYetWrittenIsNeverWritten(AbandonMode mode) {
    RedisConnection connection = client("maxPendingCommands=1").getConnection();
    relay.holdReplies();

    assertNotRun(mode.reason, () -> abandonIncr(mode, connection, () -> awaitOpenSockets(1)));

    relay.releaseReplies();
    assertThat(connection.async().incr("n").join()).isOne();
  }

  @ParameterizedTest
  @EnumSource
  void aCommandThatWaitsForALeaseIsNeverWritten(AbandonMode mode) {
    RedisClient client = client("maxLeases=1");
    RedisConnection holder = client.lease();
    RedisConnection connection = client.getConnection();
    var _ = connection.executeAsync("SELECT", "0");

    assertNotRun(mode.reason, () -> abandonIncr(mode, connection, () -> {}));

    holder.close();
    assertThat(connection.incr("n")).isOne();
  }

  @ParameterizedTest
  @EnumSource
  void aWrittenCommandKeepsItsReplySlotAndQueueCapacityUntilDrained(AbandonMode mode) {
    RedisClient client = client("maxPendingCommands=2");
    RedisConnection connection = openConnection(client);
    relay.holdReplies();

    assertMayHaveRun(mode.reason, () -> abandonIncr(mode, connection, () -> awaitValue("n", "1")));

    CompletableFuture<Reply> next = client.redis().async().execute("ECHO", "mine");
    assertRefusedAtOnce(QUEUE_FULL, connection.async().incr("n"));
    relay.releaseReplies();
    assertThat(next.join().asString()).isEqualTo("mine");
    assertThat(client.diagnostics().pendingCommands()).isZero();
    assertThat(relay.acceptedSocketCount())
        .as("one caller's giving up does not cost the socket")
        .isOne();
  }

  @Test
  void aCommandQueuedBehindAFullTcpBufferIsNeverWritten() {
    RedisConnection connection =
        openConnection(createClientFor(server.url(), "maxPendingBytes=64MiB"));
    server.suspend();
    var unusedSmall = connection.async().get("keeps the others on this socket");
    var large = connection.async().with(Codec.BYTES).set("large", new byte[32 << 20]);

    assertNotRun(TIMEOUT, () -> connection.withTimeout(SHORT).incr("n"));

    server.resume();
    large.join();
    assertThat(connection.incr("n")).isOne();
  }

  @Test
  void aThreadThatIsInterruptedAlreadySendsNothing() {
    RedisConnection connection = openConnection(client());

    Thread.currentThread().interrupt();
    assertNotRun(INTERRUPTED, () -> connection.incr("n"));

    assertThat(Thread.interrupted()).isTrue();
    assertThat(connection.incr("n")).isOne();
  }

  @Test
  void interruptsAtAnyMomentDoNotCloseTheSocket() {
    RedisConnection connection = openConnection(client());
    Caller<Void> caller =
        Caller.run(() -> {
          for (int i = 0; i < 2000; i++) {
            try {
              assertThat(connection.execute("ECHO", "" + i).asLong()).isEqualTo(i);
            } catch (RedisException e) {
              assertThat(e.reason()).isEqualTo(INTERRUPTED);
              assertThat(Thread.interrupted()).isTrue();
            }
          }
        });

    waitUntilAsserted(() -> {
      caller.thread().interrupt();
      assertThat(caller.outcome()).isDone();
    });

    caller.join();
    assertThat(relay.acceptedSocketCount()).isOne();
  }

  @Test
  void pastDrainTimeoutTheSocketClosesAndWhatIsInFlightFails() {
    RedisClient client = client("drainTimeout=100ms");
    CompletableFuture<Long> abandoned = sendIncrAndHoldReply(openConnection(client), "a");
    CompletableFuture<Long> unaffected = sendIncrAndHoldReply(client.getConnection(), "b");

    abandoned.cancel(false);

    assertMayHaveRun(CONNECTION_LOST, unaffected::join).hasMessageContaining("drainTimeout");
    awaitOpenSockets(0);
    relay.releaseReplies();
    assertThat(client.redis().incr("b")).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"sharing=true", "sharing=false"})
  void aTimeoutMessageContainsCommandNodeTimesAndQueueDepth(String sharing) {
    RedisConnection connection = openConnection(client(sharing));
    var _ = sendIncrAndHoldReply(connection, "n");

    assertMayHaveRun(
            TIMEOUT, () -> connection.withTimeout(Duration.ofMillis(400)).set("k", "s3cret"))
        .hasMessageContainingAll(
            "SET timed out after 400ms", "127.0.0.1:" + relay.port(), "2 commands")
        .hasMessageFindingMatch("queued for \\d+m?s, sent \\d+m?s ago")
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void aPipelineTakesTheTimeoutOfItsConnection() {
    Pipeline pipeline = client().getConnection().withTimeout(SHORT).pipeline();
    Pending<Long> count = pipeline.incr("n");
    relay.holdReplies();

    assertNotRun(TIMEOUT, pipeline::sync);
    assertNotRun(TIMEOUT, count::get);
  }

  @Test
  void aCallWithoutAConnectionHasItsWholeTimeoutOnALeaseToo() {
    RedisClient client = client("resetTimeout=20ms");

    assertThat(client.redis().async().execute("DEBUG", "SLEEP", "0.2").join().asString())
        .isEqualTo("OK");
  }
}
