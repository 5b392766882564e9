package io.keyway.redis.it.transactions;

import static java.util.concurrent.TimeUnit.MINUTES;

import java.util.concurrent.CompletableFuture;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * An XA resource that blocks a commit. The transaction manager calls resources in enlistment order,
 * so the first one's commit comes right after the decision, and the last one's prepare right before
 * it.
 */
public final class BlockingXaResource implements XAResource {
  final CompletableFuture<Void> reached = new CompletableFuture<>();
  final CompletableFuture<Void> released = new CompletableFuture<>();

  private final boolean beforeDecision;

  public BlockingXaResource(boolean beforeDecision) {
    this.beforeDecision = beforeDecision;
  }

  @Override
  public int prepare(Xid xid) {
    if (beforeDecision) {
      blockUntilReleased();
    }
    return XA_OK;
  }

  @Override
  public void commit(Xid xid, boolean onePhase) {
    blockUntilReleased();
  }

  private void blockUntilReleased() {
    reached.complete(null);
    released.completeOnTimeout(null, 2, MINUTES).join();
  }

  @Override
  public void start(Xid xid, int flags) {}

  @Override
  public void end(Xid xid, int flags) {}

  @Override
  public void rollback(Xid xid) {}

  @Override
  public void forget(Xid xid) {}

  @Override
  public Xid[] recover(int flags) {
    return new Xid[0];
  }

  @Override
  public boolean isSameRM(XAResource other) {
    return false;
  }

  @Override
  public int getTransactionTimeout() {
    return 0;
  }

  @Override
  public boolean setTransactionTimeout(int seconds) {
    return false;
  }
}
