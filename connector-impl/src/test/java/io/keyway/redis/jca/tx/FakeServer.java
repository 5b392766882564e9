package io.keyway.redis.jca.tx;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.commands.QueuedCommands;
import io.keyway.redis.jca.FakeContainer;
import io.keyway.redis.jca.FakeTransactions;
import io.keyway.redis.jca.RedisResourceAdapter;
import io.keyway.redis.jca.outbound.RedisManagedConnectionFactory;
import io.keyway.redis.jca.tx.xa.BranchId;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.TransactionSupport.TransactionSupportLevel;
import jakarta.transaction.Status;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** An application server with one factory, whose transactions a test drives explicitly. */
public final class FakeServer implements AutoCloseable {
  final FakeContainer container = new FakeContainer();
  final RedisManagedConnectionFactory managed = new RedisManagedConnectionFactory();
  final RedisConnectionFactory factory;
  final Redis redis;

  /** The factory's, unless a test makes them disagree. */
  TransactionSupportLevel poolLevel;

  final RedisResourceAdapter adapter;
  private FakeTransaction currentTransaction;

  FakeServer(String url, String level) throws ResourceException {
    this(url, level, Duration.ofSeconds(10));
  }

  FakeServer(String url, String level, Duration stopTimeout) throws ResourceException {
    adapter = container.start(FakeContainer.createAdapter(stopTimeout));
    managed.setUrl(url);
    managed.setTransactionLevel(level);
    managed.setResourceAdapter(adapter);
    poolLevel = managed.getTransactionSupport();
    factory =
        (RedisConnectionFactory)
            managed.createConnectionFactory((ConnectionManager) this::allocate);
    redis = factory.redis();
  }

  private Object allocate(ManagedConnectionFactory unused, ConnectionRequestInfo request)
      throws ResourceException {
    FakeTransaction transaction =
        container.transactions.getTransactionKey() == null ? null : currentTransaction;
    if (transaction == null || poolLevel == TransactionSupportLevel.NoTransaction) {
      return managed.createManagedConnection(null, request).getConnection(null, request);
    }
    if (transaction.enlisted == null) {
      transaction.enlist(managed.createManagedConnection(null, request));
    }
    return transaction.enlisted.getConnection(null, request);
  }

  /** Begins a transaction, and suspends the thread's current one. */
  FakeTransaction begin() {
    return new FakeTransaction().resume();
  }

  /** Prepares a branch with these writes, and returns its Xid. */
  Xid prepare(Consumer<QueuedCommands<String, String>> writes) throws Exception {
    FakeTransaction transaction = begin();
    writes.accept(redis.onCommit());
    transaction.suspend();
    assertThat(transaction.xa().prepare(transaction.xid)).isEqualTo(XAResource.XA_OK);
    return transaction.xid;
  }

  /** Prepares a branch whose Xid has Narayana's format ID, and returns that Xid. */
  Xid prepareNarayanaBranch(Consumer<QueuedCommands<String, String>> writes) throws Exception {
    return prepare(BranchId.parse("00020005:cafe:01").orElseThrow(), writes);
  }

  Xid prepare(Xid xid, Consumer<QueuedCommands<String, String>> writes) throws Exception {
    container.transactions.associate(new FakeTransactions.Entry());
    xa().start(xid, XAResource.TMNOFLAGS);
    writes.accept(redis.onCommit());
    xa().prepare(xid);
    container.transactions.associate(null);
    return xid;
  }

  /** Returns the resource of a new managed connection, as recovery uses. */
  XAResource xa() throws ResourceException {
    return managed.createManagedConnection(null, null).getXAResource();
  }

  List<Xid> recover() throws Exception {
    return List.of(xa().recover(XAResource.TMSTARTRSCAN));
  }

  @Override
  public void close() {
    container.transactions.associate(null);
    adapter.stop();
    container.close();
  }

  public static RedisException assertFails(
      Reason reason, boolean mayHaveRun, ThrowingCallable call) {
    RedisException failure = catchThrowableOfType(RedisException.class, call);
    assertThat(failure).isNotNull();
    assertThat(failure.reason()).as(failure.getMessage()).isEqualTo(reason);
    assertThat(failure.mayHaveRun()).as(failure.getMessage()).isEqualTo(mayHaveRun);
    return failure;
  }

  static XAException assertXaFails(int code, ThrowingCallable call) {
    XAException failure = catchThrowableOfType(XAException.class, call);
    assertThat(failure).isNotNull();
    assertThat(failure.errorCode).as(failure.getMessage()).isEqualTo(code);
    return failure;
  }

  /** One transaction. */
  final class FakeTransaction {
    final Xid xid =
        BranchId.of(7, UUID.randomUUID().toString().getBytes(UTF_8), new byte[] {0, -1});
    final FakeTransactions.Entry entry = new FakeTransactions.Entry();
    ManagedConnection enlisted;

    private void enlist(ManagedConnection connection) throws ResourceException {
      try {
        if (isXa()) {
          connection.getXAResource().start(xid, XAResource.TMNOFLAGS);
        } else {
          connection.getLocalTransaction().begin();
        }
        enlisted = connection;
      } catch (XAException e) {
        throw new ResourceException(e);
      }
    }

    XAResource xa() throws ResourceException {
      return enlisted.getXAResource();
    }

    AfterCommitListener findWrites() {
      return entry.findResource(CompletionSynchronization.class).writes;
    }

    FakeTransaction resume() {
      currentTransaction = this;
      container.transactions.associate(entry);
      return this;
    }

    void suspend() {
      container.transactions.associate(null);
    }

    void commit() throws Exception {
      resume();
      try {
        entry.runBeforeCompletion();
      } catch (RuntimeException e) {
        rollback();
        throw e;
      }
      suspend();
      if (enlisted != null && !isXa()) {
        enlisted.getLocalTransaction().commit();
      } else if (enlisted != null && xa().prepare(xid) == XAResource.XA_OK) {
        xa().commit(xid, false);
      }
      entry.complete(Status.STATUS_COMMITTED);
    }

    /**
     * Rolls back. Called on another thread, it leaves the transaction on the original thread, like
     * a timeout.
     */
    Void rollback() throws Exception {
      suspend();
      if (enlisted != null && !isXa()) {
        enlisted.getLocalTransaction().rollback();
      } else if (enlisted != null) {
        xa().end(xid, XAResource.TMFAIL);
        xa().rollback(xid);
      }
      entry.complete(Status.STATUS_ROLLEDBACK);
      return null;
    }

    private boolean isXa() {
      return poolLevel == TransactionSupportLevel.XATransaction;
    }
  }
}
