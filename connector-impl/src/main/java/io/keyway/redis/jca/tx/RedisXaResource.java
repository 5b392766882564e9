package io.keyway.redis.jca.tx;

import static javax.transaction.xa.XAException.XAER_DUPID;
import static javax.transaction.xa.XAException.XAER_NOTA;
import static javax.transaction.xa.XAException.XAER_PROTO;
import static javax.transaction.xa.XAException.XAER_RMERR;
import static javax.transaction.xa.XAException.XAER_RMFAIL;
import static javax.transaction.xa.XAException.XA_HEURHAZ;
import static javax.transaction.xa.XAException.XA_HEURMIX;
import static javax.transaction.xa.XAException.XA_HEURRB;
import static javax.transaction.xa.XAException.XA_RBROLLBACK;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.TopologyKind;
import io.keyway.redis.config.TransactionLevel;
import io.keyway.redis.jca.tx.TransactionServices.BranchKey;
import io.keyway.redis.jca.tx.server.NarayanaXids;
import io.keyway.redis.jca.tx.server.TransactionRecovery;
import io.keyway.redis.jca.tx.write.Committer;
import io.keyway.redis.jca.tx.write.WriteBuffer;
import io.keyway.redis.jca.tx.xa.BranchId;
import io.keyway.redis.jca.tx.xa.BranchIndex;
import io.keyway.redis.jca.tx.xa.BranchOwner;
import io.keyway.redis.jca.tx.xa.BranchRecord.State;
import io.keyway.redis.jca.tx.xa.DecidedCommit;
import io.keyway.redis.jca.tx.xa.StoredBranch;
import io.keyway.redis.util.Failure;
import io.keyway.redis.util.LogThrottle;
import io.keyway.redis.util.SafeLogger;
import jakarta.transaction.Status;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * {@code transactionLevel=xa}: implements the XA protocol, and delegates storage to {@link
 * StoredBranch}. It has no state of its own. A branch is an open buffer until it is prepared, then
 * a sealed buffer and a record, and after a restart or a failed commit only a record.
 *
 * <p>A two-phase commit only records the decision, and {@link LiveBranch} applies the writes after
 * the other resources have committed. After a crash in between, the transaction manager has no log
 * of the branch and rolls it back. That rollback applies a decided branch.
 *
 * <p>Any failure to complete a prepared branch is {@code XAER_RMFAIL}, which makes the manager try
 * again. {@code XAER_RMERR} would tell it that the work is undone.
 */
final class RedisXaResource implements XAResource {
  private static final System.Logger LOG = SafeLogger.getLogger(RedisXaResource.class.getName());

  private static final LogThrottle FOREIGN_BRANCH_WARNINGS =
      new LogThrottle(Duration.ofMinutes(10).toNanos());

  private final TransactionParticipant participant;
  private volatile @Nullable String nodeId;

  RedisXaResource(TransactionParticipant participant) {
    this.participant = participant;
  }

  @Override
  public void start(Xid xid, int flags) throws XAException {
    if (!participant.hasLevel(TransactionLevel.XA)) {
      throw newXaException(XAER_RMERR, participant.describeLevelMismatch(TransactionLevel.XA));
    }
    if ((flags & (TMJOIN | TMRESUME)) != 0) {
      requireOpenBranch(xid);
      return;
    }
    LiveBranch branch = new LiveBranch(participant.newBuffer());
    if (branches().putIfAbsent(keyOf(xid), branch) != null) {
      throw newXaException(
          XAER_DUPID, "XA branch " + BranchId.of(xid) + " has been started before");
    }
    participant.bindToTransaction(branch.buffer);

    try {
      if (participant.transactions.registry.getTransactionStatus() == Status.STATUS_ACTIVE) {
        branch.registerWith(participant.getOrRegisterSynchronization());
      }
    } catch (IllegalStateException _) {
      // The transaction has just timed out, so the branch will not commit.
    }
  }

  @Override
  public void end(Xid xid, int flags) {
    LiveBranch branch = branches().get(keyOf(xid));
    if (branch != null && (flags & TMFAIL) != 0 && !branch.buffer.isSealed()) {
      branch.buffer.drop();
    }
  }

  @Override
  public int prepare(Xid xid) throws XAException {
    LiveBranch branch = requireOpenBranch(xid);
    WriteBuffer buffer = branch.buffer;
    List<Command<?>> commands = buffer.seal();
    if (commands.isEmpty()) {
      branches().remove(keyOf(xid));
      return XA_RDONLY;
    }
    StoredBranch stored = newStoredBranch(BranchIndex.ofSlot(buffer.slot()), xid);
    try {
      stored.prepare(commands, new BranchOwner(getNodeId(), System.currentTimeMillis()));
      branch.stored = stored;
      return XA_OK;
    } catch (RedisException e) {
      branches().remove(keyOf(xid));
      if (stored.mayBePrepared()) {
        tryToRollBack(stored);
      }
      Failure failure = Failure.of(e).withMayHaveRun(false);
      throw newXaException(
          XA_RBROLLBACK,
          participant.committer.failBuffer(buffer, "could not be prepared", failure));
    }
  }

  private String getNodeId() {
    String id = nodeId;
    if (id == null) {
      id = participant.transactions.getNodeId(participant.settings);
      nodeId = id;
    }
    return id;
  }

  private void tryToRollBack(StoredBranch stored) {
    try {
      stored.rollback();
    } catch (RedisException e) {
      LOG.log(Level.DEBUG, "recovery will roll back a branch that failed to prepare", e);
    }
  }

  @Override
  public void commit(Xid xid, boolean onePhase) throws XAException {
    if (onePhase) {
      commitInOnePhase(xid);
      return;
    }
    LiveBranch branch = branches().get(keyOf(xid));
    if (branch != null && (branch.stored == null || branch.buffer.isDropped())) {
      throw newXaException(XAER_PROTO, "XA branch " + BranchId.of(xid) + " has not been prepared");
    }
    TransactionRecovery recovery =
        branch == null
            ? TransactionRecovery.findCurrent(
                BranchId.of(xid), participant.transactions.recoveryScanCount)
            : null;
    if (recovery != null) {
      // Recovery commits in enlistment order too, and rolls back a branch that a crash leaves.
      if (applyToStoredBranch(xid, null, stored -> decideAndApplyAfter(stored, recovery))
          == State.DECIDED) {
        return;
      }
    } else if (branch != null
        && tryDeferCommit(xid, branch)
        && applyToStoredBranch(xid, branch, StoredBranch::decide) == State.DECIDED) {
      return;
    }
    branches().remove(keyOf(xid));
    commitNow(xid, branch);
  }

  private @Nullable State decideAndApplyAfter(StoredBranch stored, TransactionRecovery recovery) {
    State state = stored.decide();
    if (state == State.DECIDED) {
      newDecidedCommit(stored).applyAfter(recovery);
    }
    return state;
  }

  private DecidedCommit newDecidedCommit(StoredBranch stored) {
    return new DecidedCommit(participant.transactions.retries, participant.committer, stored);
  }

  private boolean tryDeferCommit(Xid xid, LiveBranch branch) {
    return branch.tryDeferCommit(() -> {
      if (branches().remove(keyOf(xid), branch)) {
        newDecidedCommit(Objects.requireNonNull(branch.stored)).apply(branch.buffer);
      }
    });
  }

  private void commitNow(Xid xid, @Nullable LiveBranch branch) throws XAException {
    WriteBuffer buffer = branch == null ? null : branch.buffer;
    Committer committer = participant.committer;
    State state;
    try {
      StoredBranch stored = findStoredBranch(xid, branch);
      state = stored == null ? null : stored.commit(buffer, true);
    } catch (RedisException e) {
      Failure failure = Failure.of(e).withMayHaveRun(true);
      throw newXaException(
          XAER_RMFAIL, committer.failBuffer(buffer, "are left to recovery", failure));
    }
    if (state == null && buffer == null) {
      throw unknownBranchError(xid);
    } else if (state == null) {
      throw newXaException(
          XA_HEURHAZ,
          committer.failBuffer(buffer, "have an unknown outcome", StoredBranch.RECORD_MISSING));
    } else if (state == State.ROLLED_BACK) {
      throw newXaException(
          XA_HEURRB,
          committer.failBuffer(buffer, "were not applied", StoredBranch.ROLLED_BACK_ELSEWHERE));
    }
    if (buffer != null) {
      buffer.fail(WriteBuffer.RESULTS_LOST);
    }
    if (state == State.MIXED) {
      throw heuristicMixedError(xid);
    }
  }

  private void commitInOnePhase(Xid xid) throws XAException {
    WriteBuffer buffer = requireOpenBranch(xid).buffer;
    branches().remove(keyOf(xid));
    try {
      if (!participant.committer.commitInOnePhase(buffer)) {
        throw heuristicMixedError(xid);
      }
    } catch (RedisException e) {
      throw newXaException(e.mayHaveRun() ? XA_HEURHAZ : XA_RBROLLBACK, Failure.of(e));
    }
  }

  @Override
  public void rollback(Xid xid) throws XAException {
    LiveBranch branch = branches().get(keyOf(xid));
    if (branch != null && branch.isCommitDeferred()) {
      return; // A recovery scan between the transaction's commit and its synchronizations.
    }
    branches().remove(keyOf(xid));
    WriteBuffer buffer = branch == null ? null : branch.buffer;
    if (buffer != null) {
      boolean prepared = buffer.isSealed() && !buffer.isDropped();
      buffer.drop();
      if (!prepared) {
        return;
      }
    }
    State state =
        applyToStoredBranch(
            xid,
            branch,
            stored ->
                branch == null && belongsToOtherNode(xid, stored)
                    ? State.PREPARED
                    : stored.rollback());
    if (state == State.PREPARED) {
      return; // An error would make some managers retry at once, or fail to start.
    } else if (state == State.DECIDED) {
      applyToStoredBranch(xid, null, stored -> stored.commit(null, false));
    } else if (state == State.MIXED) {
      throw heuristicMixedError(xid);
    } else if (state != State.ROLLED_BACK) {
      // A committed branch gets here if its manager finished before its index entry was removed.
      throw unknownBranchError(xid);
    }
  }

  /**
   * A transaction manager rolls back each branch that has its node identifier and is not in its
   * log. Servers that were left with the default identifier would do that to each other's.
   */
  private boolean belongsToOtherNode(Xid xid, StoredBranch stored) {
    BranchOwner owner = NarayanaXids.hasConfiguredNodeIdentifier(xid) ? null : stored.findOwner();
    if (owner == null || !owner.isOtherThan(getNodeId())) {
      return false;
    }
    if (FOREIGN_BRANCH_WARNINGS.tryAcquire(System.nanoTime())) {
      LOG.log(
          Level.WARNING,
          ("XA branch %s was not rolled back: node %s prepared it %s ago, and must recover it."
                  + " Give each server its own node identifier.")
              .formatted(BranchId.of(xid), owner.nodeId(), owner.computeBranchAge()));
    }
    return true;
  }

  /** A branch without a record is no error: one that committed in one phase never had any. */
  @Override
  public void forget(Xid xid) throws XAException {
    State state = applyToStoredBranch(xid, null, StoredBranch::forget);
    if (state == State.PREPARED || state == State.DECIDED) {
      throw newXaException(XAER_PROTO, "XA branch " + BranchId.of(xid) + " has not ended");
    }
  }

  /**
   * Returns all branches at the start of a scan, live prepared branches included. {@link
   * OrphanedBranches} monitors each of them in the background.
   */
  @Override
  public Xid[] recover(int flags) throws XAException {
    if ((flags & TMSTARTRSCAN) == 0 || canSkipScan()) {
      return new Xid[0];
    }
    if (!TransactionRecovery.isInPass()) {
      participant.transactions.recoveryScanCount.incrementAndGet();
    }
    try {
      Map<BranchId, BranchIndex> unfinished =
          participant.committer.runWithRetries(
              connection -> BranchIndex.listUnfinished(connection, isCluster()));
      unfinished.forEach((id, index) ->
          participant.transactions.orphanedBranches.monitorBranch(
              keyOf(id), newStoredBranch(index, id)));
      return unfinished.keySet().toArray(Xid[]::new);
    } catch (RedisException e) {
      throw newXaException(XAER_RMFAIL, Failure.of(e));
    }
  }

  /** The record of the factory's use may have been lost while the transaction log was not. */
  private boolean canSkipScan() {
    return participant.appearsUnused.getAsBoolean()
        && !TransactionRecovery.isSearchingForLoggedBranch();
  }

  /**
   * The settings hold the server, the database and the login. An unused factory is apart from a
   * used one: Narayana would let its empty scan replace the other's, and never roll back an orphan.
   */
  @Override
  public boolean isSameRM(@Nullable XAResource other) {
    return other instanceof RedisXaResource resource
        && resource.participant.transactions.equals(participant.transactions)
        && resource.participant.settings.equals(participant.settings)
        && resource.participant.appearsUnused.getAsBoolean()
            == participant.appearsUnused.getAsBoolean();
  }

  @Override
  public int getTransactionTimeout() {
    return 0;
  }

  /** Redis holds nothing for an open branch, and a prepared one must never time out. */
  @Override
  public boolean setTransactionTimeout(int seconds) {
    return false;
  }

  private Map<BranchKey, LiveBranch> branches() {
    return participant.transactions.branches;
  }

  private BranchKey keyOf(Xid xid) {
    return new BranchKey(participant.settings, BranchId.of(xid));
  }

  private LiveBranch requireOpenBranch(Xid xid) throws XAException {
    LiveBranch branch = branches().get(keyOf(xid));
    if (branch == null) {
      throw unknownBranchError(xid);
    } else if (branch.buffer.isDropped()) {
      branches().remove(keyOf(xid));
      throw newXaException(XA_RBROLLBACK, WriteBuffer.ROLLED_BACK);
    } else if (branch.buffer.isSealed()) {
      throw newXaException(XAER_PROTO, "XA branch " + BranchId.of(xid) + " has been prepared");
    }
    return branch;
  }

  /** Returns what the step returns, or null if the branch has no record. */
  private @Nullable State applyToStoredBranch(
      Xid xid, @Nullable LiveBranch branch, Function<StoredBranch, @Nullable State> step)
      throws XAException {
    try {
      StoredBranch stored = findStoredBranch(xid, branch);
      return stored == null ? null : step.apply(stored);
    } catch (RedisException e) {
      LOG.log(
          Level.WARNING,
          "XA branch " + BranchId.of(xid) + " remains unfinished: " + e.getMessage());
      throw newXaException(XAER_RMFAIL, Failure.of(e));
    }
  }

  private @Nullable StoredBranch findStoredBranch(Xid xid, @Nullable LiveBranch branch) {
    if (branch != null) {
      StoredBranch prepared = branch.stored;
      return prepared != null
          ? prepared
          : newStoredBranch(BranchIndex.ofSlot(branch.buffer.slot()), xid);
    }
    return participant
        .committer
        .runWithRetries(connection -> BranchIndex.locate(connection, isCluster(), BranchId.of(xid)))
        .map(index -> newStoredBranch(index, xid))
        .orElse(null);
  }

  private StoredBranch newStoredBranch(BranchIndex index, Xid xid) {
    return new StoredBranch(participant.committer, index, BranchId.of(xid));
  }

  private boolean isCluster() {
    return participant.settings.get(Setting.TOPOLOGY) == TopologyKind.CLUSTER;
  }

  private static XAException unknownBranchError(Xid xid) {
    return newXaException(XAER_NOTA, "Redis has no unfinished XA branch " + BranchId.of(xid));
  }

  private static XAException heuristicMixedError(Xid xid) {
    return newXaException(
        XA_HEURMIX,
        "a command of XA branch " + BranchId.of(xid) + " failed; the others were applied");
  }

  private static XAException newXaException(int code, Failure failure) {
    XAException error = newXaException(code, failure.message());
    error.initCause(failure.toException());
    return error;
  }

  private static XAException newXaException(int code, String message) {
    XAException error = new XAException(message);
    error.errorCode = code;
    return error;
  }
}
