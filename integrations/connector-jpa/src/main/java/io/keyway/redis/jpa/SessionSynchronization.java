package io.keyway.redis.jpa;

import io.keyway.redis.spi.RegionCache;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.SessionEventListener;
import org.hibernate.StatelessSession;
import org.hibernate.cache.spi.CacheTransactionSynchronization;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.engine.transaction.jta.platform.spi.JtaPlatform;
import org.hibernate.resource.transaction.spi.TransactionCoordinator;
import org.hibernate.resource.transaction.spi.TransactionObserver;
import org.jspecify.annotations.Nullable;

/**
 * Collects one session's writes and fills until its transaction completes. It observes the
 * transaction coordinator, since Hibernate does not report the completion for stateless sessions,
 * or for sessions that share another's connection and close first.
 */
final class SessionSynchronization implements CacheTransactionSynchronization, TransactionObserver {
  private final UnitCache unit;
  private final SharedSessionContractImplementor session;
  private volatile long threadId = Thread.currentThread().threadId();

  /** No later than the start of the database snapshot that the session reads from. */
  private long snapshotNanos = System.nanoTime();

  /** False for a session that shares another's transaction, whose start it is not told. */
  private boolean observesTransactionStart;

  private boolean transactionAgeApplied;
  private RegionCache.@Nullable Transaction transaction;

  /** The regions into which the transaction has inserted. What it loads from them is not stored. */
  private Set<RegionCache.Region> insertedRegions = Set.of();

  private @Nullable AutoCommitListener autoCommitListener;

  /** The constructor of {@code session} is still running. */
  SessionSynchronization(UnitCache unit, SharedSessionContractImplementor session) {
    this.unit = unit;
    this.session = session;
  }

  static SessionSynchronization of(SharedSessionContractImplementor session) {
    return (SessionSynchronization) session.getCacheTransactionSynchronization();
  }

  /** Records a write of one key, or of the whole region if {@code key} is null. */
  synchronized void addWrite(RegionCache.Region region, @Nullable String key) {
    RegionCache.Transaction current = joinTransaction();
    if (current == null) {
      invalidateWithoutTransaction(
          key == null ? region::invalidateAll : () -> region.invalidate(key));
    } else if (key == null) {
      current.addRegionWrite(region);
    } else {
      current.addWrite(region, key);
    }
  }

  /** Invalidates all query results for a stateless session, whose tables Hibernate omits. */
  void addWriteOfUnknownTables() {
    if (unit.tables != null && isStateless()) {
      addWrite(unit.tables, null);
    }
  }

  /** A transaction manager can report a commit that failed, so a new row is never stored. */
  synchronized void addInsert(RegionCache.Region region) {
    if (!insertedRegions.contains(region) && joinTransaction() != null) {
      insertedRegions = new HashSet<>(insertedRegions);
      insertedRegions.add(region);
    }
  }

  synchronized boolean addFill(RegionCache.Region region, String key, byte[] value) {
    RegionCache.Transaction current = joinTransaction();
    if (current == null) {
      return !isInUnjoinedTransaction() && region.fill(key, value, snapshotNanos);
    }
    return observesTransactionStart
        && !insertedRegions.contains(region)
        && current.addFill(region, key, value, getSnapshotNanos());
  }

  /** A Jakarta transaction may have read through another session before this one was opened. */
  private long getSnapshotNanos() {
    if (!transactionAgeApplied) {
      transactionAgeApplied = true;
      long nowNanos = System.nanoTime();
      long ageNanos = unit.engine.getTransactionAge().toNanos();
      snapshotNanos = nowNanos - Math.max(ageNanos, nowNanos - snapshotNanos);
    }
    return snapshotNanos;
  }

  private RegionCache.@Nullable Transaction joinTransaction() {
    TransactionCoordinator coordinator = session.getTransactionCoordinator();
    if (transaction == null && (coordinator.isJoined() || coordinator.isTransactionActive())) {
      transaction = unit.engine.beginTransaction();
      coordinator.addObserver(this);
    }
    return transaction;
  }

  /** Such a session can read uncommitted rows, and is not told whether they commit. */
  private boolean isInUnjoinedTransaction() {
    try {
      return session.getTransactionCoordinator().getTransactionCoordinatorBuilder().isJta()
          && session
                  .getFactory()
                  .getServiceRegistry()
                  .requireService(JtaPlatform.class)
                  .getCurrentStatus()
              != Status.STATUS_NO_TRANSACTION;
    } catch (SystemException _) {
      return true;
    }
  }

  private void invalidateWithoutTransaction(Runnable invalidation) {
    invalidation.run();
    if (autoCommitListener == null) {
      autoCommitListener = new AutoCommitListener();
      session.getEventListenerManager().addListener(autoCommitListener);
    }
    autoCommitListener.invalidations.add(invalidation);
  }

  /** Repeats invalidations after the next statement, which may be the write that they are for. */
  private static final class AutoCommitListener implements SessionEventListener {
    final transient List<Runnable> invalidations = new ArrayList<>();

    @Override
    public void jdbcExecuteStatementEnd() {
      invalidations.forEach(Runnable::run);
      invalidations.clear();
    }

    @Override
    public void jdbcExecuteBatchEnd() {
      jdbcExecuteStatementEnd();
    }
  }

  @Override
  public synchronized long getCachingTimestamp() {
    return unit.tables == null ? 0 : unit.tables.toRedisTime(getSnapshotNanos());
  }

  @Override
  public synchronized void transactionJoined() {
    threadId = Thread.currentThread().threadId();
    observesTransactionStart = true;
    transactionAgeApplied = false;
  }

  @Override
  public void transactionCompleting() {}

  @Override
  public synchronized void transactionCompleted(boolean successful) {
    snapshotNanos = System.nanoTime();
  }

  @Override
  public void afterBegin() {}

  @Override
  public synchronized void beforeCompletion() {
    if (transaction != null) {
      transaction.lock();
    }
  }

  @Override
  public synchronized void afterCompletion(boolean successful, boolean delayed) {
    RegionCache.Transaction completed = transaction;
    transaction = null;
    insertedRegions = Set.of();
    session.getTransactionCoordinator().removeObserver(this);
    if (completed != null) {
      completed.complete(successful);
    }
    snapshotNanos = System.nanoTime();
  }

  @Nullable String getTenant() {
    return session.getTenantIdentifier();
  }

  SharedSessionContractImplementor getSession() {
    return session;
  }

  boolean isStateless() {
    return session instanceof StatelessSession;
  }

  boolean isSessionClosed() {
    return session.isClosed();
  }

  boolean isOnCurrentThread() {
    return threadId == Thread.currentThread().threadId();
  }
}
