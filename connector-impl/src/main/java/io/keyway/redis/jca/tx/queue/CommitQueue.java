package io.keyway.redis.jca.tx.queue;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.config.Address;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.jca.tx.server.DataDirectory;
import io.keyway.redis.jca.tx.write.Committer;
import io.keyway.redis.jca.tx.write.RetryScheduler;
import io.keyway.redis.jca.tx.write.TransientFailures;
import io.keyway.redis.jca.tx.write.WriteBuffer;
import io.keyway.redis.jca.tx.write.WriteKinds;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import io.keyway.redis.util.SafeLogger;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies one login's blocks after their transactions have completed, and retries those that fail,
 * in order. In a cluster each slot has its own order, so that a failed node delays only its keys.
 */
public final class CommitQueue {
  private static final System.Logger LOG = SafeLogger.getLogger(CommitQueue.class.getName());
  private static final Failure STOPPED = new Failure(Reason.CLOSED, "redis.rar has stopped");
  private static final Failure BEHIND_BACKLOG =
      new Failure(Reason.TIMEOUT, "earlier transactions' writes are still being applied");

  private static final Failure STUCK =
      new Failure(Reason.TIMEOUT, "an earlier transaction's writes repeatedly get no reply");

  /** The queued blocks of one slot. It exists only while it has any. */
  private static final class Backlog {
    final Deque<CommitBlock> blocks = new ArrayDeque<>();

    /** The failure of the latest attempt, or null if that succeeded. */
    @Nullable Failure failure;
  }

  final CommitLog log;

  private final RetryScheduler retries;
  private final Settings settings;
  private final @Nullable SavedBlocks savedBlocks;
  private volatile Committer latestLogin;

  /** Modified only under this monitor. A commit reads it without, while it is empty. */
  private final Map<Integer, Backlog> backlogs = new ConcurrentHashMap<>();

  // Guarded by this.
  private long queuedBytes;
  private boolean retryScheduled;
  private boolean closed;

  /**
   * Creates a queue.
   *
   * @param settings those of {@code committer}, without the password
   */
  public CommitQueue(Settings settings, Committer committer, RetryScheduler retries) {
    this.retries = retries;
    this.settings = settings;
    this.latestLogin = committer;
    this.log = new CommitLog(settings.get(Setting.NAMESPACE), retries);
    this.savedBlocks =
        DataDirectory.find(settings)
            .map(directory -> new SavedBlocks(directory, settings))
            .orElse(null);
  }

  /** Queues the blocks that an earlier adapter saved when it stopped. */
  public synchronized void restoreSavedBlocks() {
    if (savedBlocks != null) {
      savedBlocks.restore(this, latestLogin).forEach(block -> enqueue(block, null));
    }
  }

  /** Records a login that the server has accepted, for blocks whose own password it rejects. */
  public void setLatestLogin(Committer committer) {
    latestLogin = committer;
  }

  Committer getLatestLogin() {
    return latestLogin;
  }

  /**
   * Throws if {@code buffer} could not be queued, or if it stores data and Redis is unavailable. It
   * makes a round trip only if there is a sign of an outage.
   */
  public void checkAvailable(Committer committer, WriteBuffer buffer) {
    Backlog backlog = backlogs.get(buffer.slot());
    if (backlog != null) {
      checkAdmission(backlog, buffer);
    }
    if (!buffer.storesData()) {
      return;
    }
    String key = log.formatKey(buffer.slot());
    try {
      committer.withConnection(connection ->
          (backlog != null || !connection.isResponsive(key)) && connection.exists(key));
    } catch (RedisException e) {
      // An error such as NOPERM proves that the server is up.
      if (e.reason() != Reason.SERVER_ERROR || TransientFailures.isTransient(Failure.of(e))) {
        throw e;
      }
    }
  }

  private synchronized void checkAdmission(Backlog backlog, WriteBuffer buffer) {
    CommitBlock first = backlog.blocks.peek();
    if (!hasCapacity(buffer)) {
      throw createOverflowFailure().toException();
    } else if (buffer.storesData() && first != null && first.isStuck()) {
      throw STUCK.toException();
    }
  }

  /**
   * Applies {@code buffer} on this thread, or else queues it.
   *
   * @param bestEffort whether it gets a single attempt, and is dropped if the queue is full
   * @return completes when the last attempt ends: with true if every command succeeded
   */
  public CompletableFuture<Boolean> submit(
      Committer committer, WriteBuffer buffer, boolean bestEffort) {
    CommitBlock block = new CommitBlock(this, committer, buffer, bestEffort);
    Failure failure = backlogs.isEmpty() ? null : awaitTurn(block);
    if (failure == null) {
      failure = block.tryApply();
      if (failure != null && failure.reason() == Reason.CONNECTION_LOST) {
        failure = block.tryApply();
      }
    }
    if (failure != null) {
      block.buffer.markQueued(failure);
      queueOrReject(block, failure);
    }
    return block.applied;
  }

  /**
   * Returns null if {@code block} may run now, or else why not. It waits for a backlog that is
   * making progress, which would never empty if new blocks were appended faster than it drains.
   */
  private synchronized @Nullable Failure awaitTurn(CommitBlock block) {
    int slot = block.buffer.slot();
    Backlog backlog = backlogs.get(slot);
    if (backlog == null) {
      return null;
    }
    Monitors.waitUntil(
        this,
        () -> backlog.blocks.isEmpty() || backlog.failure != null,
        Deadline.after(settings.get(Setting.COMMAND_TIMEOUT)));
    Failure failure = backlog.failure;
    if (backlog.blocks.isEmpty()) {
      return null;
    } else if (failure == null) {
      return BEHIND_BACKLOG;
    }
    // A delete must not wait for writes that need the memory which it frees.
    return TransientFailures.isOutOfMemory(failure) && deletesOnlyUnrelatedKeys(block, backlog)
        ? null
        : failure.withMayHaveRun(false);
  }

  private static boolean deletesOnlyUnrelatedKeys(CommitBlock block, Backlog backlog) {
    List<Command<?>> deletes = block.buffer.seal();
    if (!deletes.stream().allMatch(WriteKinds::isDelete)) {
      return false;
    }
    Set<ByteBuffer> arguments =
        deletes.stream().flatMap(CommitQueue::streamArguments).collect(Collectors.toSet());
    return backlog.blocks.stream()
        .flatMap(queued -> queued.buffer.seal().stream())
        .flatMap(CommitQueue::streamArguments)
        .noneMatch(arguments::contains);
  }

  private static Stream<ByteBuffer> streamArguments(Command<?> command) {
    return IntStream.range(1, command.size()).mapToObj(i -> ByteBuffer.wrap(command.argument(i)));
  }

  /** A required block passed {@link #checkAvailable} before its commit, so it is never dropped. */
  private void queueOrReject(CommitBlock block, Failure cause) {
    Runnable followUp;
    synchronized (this) {
      if (closed) {
        followUp = () -> saveOrAbandon(List.of(block));
      } else if (block.bestEffort && !hasCapacity(block.buffer)) {
        Failure overflow = createOverflowFailure();
        followUp = () -> block.abandon(overflow);
      } else {
        enqueue(block, cause);
        followUp = () -> block.committer.reportFailure("are queued for retry", cause.message());
      }
    }
    followUp.run();
  }

  private synchronized void enqueue(CommitBlock block, @Nullable Failure cause) {
    Backlog backlog = backlogs.computeIfAbsent(block.buffer.slot(), _ -> new Backlog());
    if (backlog.blocks.isEmpty()) {
      backlog.failure = cause;
    }
    backlog.blocks.add(block);
    queuedBytes += block.buffer.sizeBytes();
    if (!retryScheduled) {
      retryScheduled = true;
      retries.retryUntilDone(this::retryAll);
    }
  }

  /** Deletes and publishes have a reserve, so that they go on after other writes fill the queue. */
  private boolean hasCapacity(WriteBuffer buffer) {
    long limit = settings.get(Setting.MAX_COMMIT_QUEUE_BYTES);
    return queuedBytes + buffer.sizeBytes() <= (buffer.storesData() ? limit : 2 * limit);
  }

  private Failure createOverflowFailure() {
    return new Failure(
        Reason.QUEUE_FULL,
        "%s bytes of earlier writes await a retry, and maxCommitQueueBytes is %s"
            .formatted(queuedBytes, settings.get(Setting.MAX_COMMIT_QUEUE_BYTES)));
  }

  /** Returns whether the queue is empty. */
  private boolean retryAll() {
    Set<Address> unreachableNodes = new HashSet<>();
    List.copyOf(backlogs.values()).forEach(backlog -> retryBacklog(backlog, unreachableNodes));
    return finishRetry();
  }

  /** Skips a node that has failed in this round, which would cost one timeout for each slot. */
  private void retryBacklog(Backlog backlog, Set<Address> unreachableNodes) {
    for (CommitBlock block = peekBlock(backlog); block != null; block = peekBlock(backlog)) {
      if (!unreachableNodes.isEmpty() && unreachableNodes.contains(findNodeAddress(block))) {
        return;
      }
      Failure failure = block.tryApply();
      recordAttempt(backlog, failure);
      if (failure != null) {
        if (failure.reason() != Reason.SERVER_ERROR) {
          unreachableNodes.add(findNodeAddress(block));
        }
        return;
      }
    }
  }

  private Address findNodeAddress(CommitBlock block) {
    try {
      return block.committer.withConnection(
          connection -> connection.client().findAddress(log.formatKey(block.buffer.slot())));
    } catch (RedisException _) {
      return settings.address(); // The client is closed, as the next attempt will report.
    }
  }

  private synchronized @Nullable CommitBlock peekBlock(Backlog backlog) {
    return backlog.blocks.peek();
  }

  private synchronized void recordAttempt(Backlog backlog, @Nullable Failure failure) {
    backlog.failure = failure;
    if (failure == null && !closed) {
      WriteBuffer buffer = requireNonNull(backlog.blocks.poll()).buffer;
      queuedBytes -= buffer.sizeBytes();
      if (backlog.blocks.isEmpty()) {
        backlogs.remove(buffer.slot());
      }
    }
    if (failure != null || backlog.blocks.isEmpty()) {
      notifyAll();
    }
  }

  private synchronized boolean finishRetry() {
    retryScheduled = !backlogs.isEmpty();
    if (!retryScheduled && !closed) {
      LOG.log(Level.INFO, "no more writes to " + settings.address() + " await a retry");
    }
    return !retryScheduled;
  }

  /** Waits until the queue is empty and its markers are removed, or until {@code deadline}. */
  public void awaitEmpty(Deadline deadline) {
    synchronized (this) {
      Monitors.waitUntil(this, backlogs::isEmpty, deadline);
    }
    log.awaitCleanup(deadline);
  }

  /** Saves the blocks that remain. The clients must be closed, so that no attempt can start. */
  public void close() {
    List<CommitBlock> remaining = new ArrayList<>();
    synchronized (this) {
      closed = true;
      for (Backlog backlog : backlogs.values()) {
        backlog.blocks.stream().filter(block -> !block.applied.isDone()).forEach(remaining::add);
        backlog.blocks.clear();
      }
      backlogs.clear();
      notifyAll();
    }
    if (!remaining.isEmpty()) {
      saveOrAbandon(remaining);
    }
  }

  private void saveOrAbandon(List<CommitBlock> blocks) {
    String problem = "dataDirectory is not set";
    if (savedBlocks != null) {
      try {
        String outcome = "are saved in " + savedBlocks.save(blocks) + " until the next start";
        blocks.forEach(block -> block.end(outcome, STOPPED.withMayHaveRun(true)));
        return;
      } catch (IOException e) {
        problem = "they cannot be saved: " + e;
      }
    }
    Failure failure = new Failure(Reason.CLOSED, STOPPED.message() + ", and " + problem);
    blocks.forEach(block -> block.abandon(failure));
  }
}
