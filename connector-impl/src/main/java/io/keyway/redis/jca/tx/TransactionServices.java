package io.keyway.redis.jca.tx;

import io.keyway.redis.client.ClientRegistry;
import io.keyway.redis.config.Settings;
import io.keyway.redis.jca.tx.queue.CommitQueue;
import io.keyway.redis.jca.tx.server.DataDirectory;
import io.keyway.redis.jca.tx.write.Committer;
import io.keyway.redis.jca.tx.write.RetryScheduler;
import io.keyway.redis.jca.tx.xa.BranchId;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.SafeLogger;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;

/** What the {@link TransactionParticipant}s of one adapter share. */
public final class TransactionServices {
  private static final System.Logger LOG =
      SafeLogger.getLogger(TransactionServices.class.getName());

  record BranchKey(Settings settings, BranchId id) {}

  final TransactionSynchronizationRegistry registry;
  final ClientRegistry clients;

  /**
   * The XA branches between start and completion. They are kept here since a branch can be joined
   * or completed through another resource than the one that started it.
   */
  final Map<BranchKey, LiveBranch> branches = new ConcurrentHashMap<>();

  final RetryScheduler retries;
  final OrphanedBranches orphanedBranches;

  /** Counts the transaction manager's periodic recovery scans. */
  final AtomicLong recoveryScanCount = new AtomicLong();

  private final Map<DataDirectory, String> nodeIds = new ConcurrentHashMap<>();

  /** Guarded by itself. A queue lives while a participant or a scheduled retry refers to it. */
  private final Map<Settings, WeakReference<CommitQueue>> commitQueues = new WeakHashMap<>();

  public TransactionServices(
      TransactionSynchronizationRegistry registry, ClientRegistry clients, Executor retryExecutor) {
    this.retries = new RetryScheduler(clients, retryExecutor);
    this.orphanedBranches = new OrphanedBranches(retries);
    this.registry = registry;
    this.clients = clients;
  }

  /** Returns this node's ID, or "" if it has no usable data directory. */
  String getNodeId(Settings settings) {
    return DataDirectory.find(settings)
        .map(directory -> nodeIds.computeIfAbsent(directory, TransactionServices::loadNodeId))
        .orElse("");
  }

  private static String loadNodeId(DataDirectory directory) {
    try {
      return directory.readOrCreateNodeId();
    } catch (IOException e) {
      LOG.log(
          Level.WARNING,
          "cannot keep a node ID in %s, so a server with the same node identifier can roll back this one's XA branches. Set dataDirectory."
              .formatted(directory.path()),
          e);
      return "";
    }
  }

  /** Resumes the retries of the writes that an earlier adapter saved for this factory's login. */
  public void restoreCommitQueue(Settings settings, AtomicLong failedCommits) {
    getCommitQueue(new Committer(clients, settings, failedCommits));
  }

  CommitQueue getCommitQueue(Committer committer) {
    Settings key = committer.settings.withoutPassword();
    synchronized (commitQueues) {
      WeakReference<CommitQueue> reference = commitQueues.get(key);
      CommitQueue queue = reference == null ? null : reference.get();
      if (queue == null) {
        queue = new CommitQueue(key, committer, retries);
        // put() alone would keep an equal key that the new queue does not refer to.
        commitQueues.remove(key);
        commitQueues.put(key, new WeakReference<>(queue));
        queue.restoreSavedBlocks();
      }
      return queue;
    }
  }

  /**
   * Waits up to {@code timeout} for queued writes to be applied. Returns the task that saves those
   * that remain, to be run once the clients have closed.
   */
  public Runnable drainCommitQueues(Duration timeout) {
    Deadline deadline = Deadline.after(timeout.toNanos());
    List<CommitQueue> queues;
    synchronized (commitQueues) {
      queues =
          commitQueues.values().stream().map(WeakReference::get).filter(Objects::nonNull).toList();
    }
    queues.forEach(queue -> queue.awaitEmpty(deadline));
    return () -> queues.forEach(CommitQueue::close);
  }

  /** Returns whether the thread has a transaction that can no longer commit. */
  public boolean isDoomed() {
    int status = registry.getTransactionStatus();
    return status == Status.STATUS_MARKED_ROLLBACK
        || status == Status.STATUS_ROLLING_BACK
        || status == Status.STATUS_ROLLEDBACK;
  }
}
