package io.keyway.redis.jca.tx;

import static io.keyway.redis.RedisException.Reason.ROLLED_BACK;
import static io.keyway.redis.jca.tx.FakeServer.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Pending;
import io.keyway.redis.fixtures.LogCapture;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.jca.tx.FakeServer.FakeTransaction;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.spi.TransactionListener;
import io.keyway.redis.spi.TransactionListener.Outcome;
import jakarta.resource.ResourceException;
import jakarta.transaction.Status;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The outcome under a transaction manager that reports only the standard status. */
class TransactionOutcomeTest {
  @AutoClose private final RedisServer server = RedisServer.start();
  @AutoClose private final FakeServer app = new FakeServer(server.url(), "none");
  private final List<Outcome> outcomes = new ArrayList<>();
  private final FakeTransaction transaction = app.begin();

  TransactionOutcomeTest() throws ResourceException {}

  private void registerListener(TransactionListener listener) {
    ExtensionContext.of(app.factory)
        .resolveCaller()
        .registerTransactionListener(listener, TransactionListener.class, () -> listener);
  }

  @ParameterizedTest
  @ValueSource(ints = {Status.STATUS_ROLLEDBACK, Status.STATUS_UNKNOWN})
  void afterAFailedCommitOnlyEvictionsRun(int status) {
    server.call("SET", "cached", "old");
    registerListener(outcomes::add);
    Pending<Long> increment = app.redis.onCommit().incr("n");
    Pending<Long> eviction = app.redis.onCommit().del("cached");

    try (LogCapture log = new LogCapture()) {
      transaction.entry.runBeforeCompletion();
      transaction.entry.complete(status);
      assertThat(log.findContaining("outcome is unknown")).hasSize(1);
    }

    assertThat(outcomes).containsExactly(Outcome.UNKNOWN);
    assertThat(server.call("EXISTS", "cached", "n")).isEqualTo(0L);
    assertThat(eviction.get()).isOne();
    assertFails(ROLLED_BACK, false, increment::get);
    assertThat(app.factory.diagnostics().failedCommits()).isOne();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRollbackBeforeTheCommitStartsRunsNothing(boolean callsBeforeCompletion) {
    server.call("SET", "cached", "old");
    registerListener(outcomes::add);
    app.redis.onCommit().del("cached");

    app.container.transactions.setRollbackOnly();
    if (callsBeforeCompletion) {
      transaction.entry.runBeforeCompletion();
    }
    transaction.entry.complete(Status.STATUS_ROLLEDBACK);

    assertThat(outcomes).containsExactly(Outcome.ROLLED_BACK);
    assertThat(server.call("GET", "cached")).isEqualTo("old");
    assertThat(app.factory.diagnostics().failedCommits()).isZero();
  }

  @Test
  void listenersRunAfterTheWritesEvenIfOneThrows() throws Exception {
    List<Object> values = new ArrayList<>();
    registerListener(_ -> values.add(server.call("GET", "n")));
    registerListener(_ -> {
      throw new IllegalStateException("the listener failed");
    });
    app.redis.onCommit().incr("n");
    registerListener(_ -> values.add(server.call("GET", "n")));

    transaction.commit();

    assertThat(values).containsExactly("1", "1");
  }
}
