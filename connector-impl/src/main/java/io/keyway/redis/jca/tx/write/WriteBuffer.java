package io.keyway.redis.jca.tx.write;

import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.client.CommitConnection;
import io.keyway.redis.dispatch.ObservedCall;
import io.keyway.redis.dispatch.cluster.ClusterKeys;
import io.keyway.redis.resp.RespEncoder;
import io.keyway.redis.spi.CallListener;
import io.keyway.redis.spi.HashSlots;
import io.keyway.redis.util.Failure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One transaction's writes and, later, their results. The application's thread adds to it while
 * another thread may complete it, as at a timeout. It is open, then sealed, then completed, and
 * only the first outcome is kept.
 */
public final class WriteBuffer {
  public static final Failure ROLLED_BACK =
      new Failure(
          Reason.ROLLED_BACK,
          "the transaction rolled back or timed out, so its Redis writes were dropped");

  /**
   * For a buffer that has no results after its commit: a reply was lost, or the server was full.
   */
  public static final Failure RESULTS_LOST =
      new Failure(
          Reason.CONNECTION_LOST,
          "the transaction's writes were applied, but their results were lost",
          null,
          true);

  // Approximate heap overhead in bytes, which bounds a buffer of many small commands.
  private static final int COMMAND_OVERHEAD = 96;
  private static final int ARGUMENT_OVERHEAD = 16;

  private final int maxBytes;

  // Guarded by this.
  private final List<Command<?>> commands = new ArrayList<>();
  private long sizeBytes;
  private int slot = HashSlots.NONE;
  private @Nullable CallListener listener;
  private boolean sealed;
  private boolean storesData;
  private boolean leftToRecovery;
  private @Nullable Failure retryCause;
  private Map<Integer, Supplier<Reply>> extractedReplies = Map.of();
  private @Nullable List<Reply> replies;
  private @Nullable Failure failure;

  public WriteBuffer(int maxBytes) {
    this.maxBytes = maxBytes;
  }

  public synchronized <T extends @Nullable Object> Pending<T> add(
      Command<T> command, int slotOfKeys, @Nullable CallListener callListener) {
    if (sealed) {
      throw isDropped() ? ROLLED_BACK.toException() : completingError();
    }
    if (slot != HashSlots.NONE && slotOfKeys != HashSlots.NONE && slot != slotOfKeys) {
      throw ClusterKeys.createCrossSlotException("with this " + command + ", the transaction");
    }
    long size =
        RespEncoder.sizeOf(command) + COMMAND_OVERHEAD + (long) ARGUMENT_OVERHEAD * command.size();
    if (sizeBytes + size > maxBytes) {

      throw new RedisException(
          Reason.LIMIT_EXCEEDED,
          false,
          "%s does not fit: the transaction holds %s writes, and maxOnCommitBytes is %s"
              .formatted(command, commands.size(), maxBytes));
    }
    sizeBytes += size;
    slot = slotOfKeys == HashSlots.NONE ? slot : slotOfKeys;
    int index = commands.size();
    commands.add(command);
    storesData |= !WriteKinds.isDeleteOrPublish(command);
    listener = listener == null ? callListener : listener;
    return () -> command.read(replyAt(index));
  }

  public static RedisException completingError() {
    return new RedisException(
        Reason.REFUSED, false, "the transaction is completing, and takes no more writes");
  }

  private synchronized Reply replyAt(int index) {
    Supplier<Reply> extracted = extractedReplies.get(index);
    if (extracted != null) {
      return extracted.get();
    } else if (replies != null) {
      return replies.get(index);
    } else if (failure != null) {
      throw failure.toException();
    }
    // It may yet be applied, so a retry could run it twice.
    if (retryCause != null) {
      String message = commands.get(index) + " is queued for retry: " + retryCause.message();
      throw new RedisException(Reason.REFUSED, true, message);
    }
    throw new RedisException(
        Reason.REFUSED,
        true,
        commands.get(index) + " has no result yet. Read it after the transaction has committed.");
  }

  /** Rejects further writes, and returns those to apply: none, if they were dropped. */
  public synchronized List<Command<?>> seal() {
    sealed = true;
    return isDropped() ? List.of() : commands;
  }

  /** Fails this buffer, and returns a new one with its evictions, whose results it forwards. */
  public synchronized WriteBuffer failExceptEvictions(Failure cause) {
    fail(cause);
    WriteBuffer evictions = new WriteBuffer(maxBytes);
    extractedReplies = new HashMap<>();
    for (int index = 0; index < commands.size(); index++) {
      if (WriteKinds.isEviction(commands.get(index))) {
        int extractedIndex = extractedReplies.size();
        var _ = evictions.add(commands.get(index), slot, listener);
        extractedReplies.put(index, () -> evictions.replyAt(extractedIndex));
      }
    }
    return evictions;
  }

  /**
   * Runs the block that applies the sealed writes, and reports it to the first write's listener.
   */
  public List<Reply> observeCommit(Supplier<List<Reply>> block) {
    CallListener observer;
    synchronized (this) {
      observer = listener;
    }
    return observer == null ? block.get() : ObservedCall.runBlock(observer, commands, block);
  }

  /**
   * Records why the sealed writes await a retry. It drops the listener and the commands' codecs, so
   * that the queue does not retain the class loader of an undeployed application.
   */
  public synchronized void markQueued(Failure cause) {
    retryCause = cause;
    listener = null;
    commands.replaceAll(CommitConnection::copyAsRaw);
  }

  /** Returns whether any write is neither a delete nor a publish. */
  public synchronized boolean storesData() {
    return storesData;
  }

  public synchronized boolean isEmpty() {
    return commands.isEmpty();
  }

  public synchronized long sizeBytes() {
    return sizeBytes;
  }

  public synchronized boolean isSealed() {
    return sealed;
  }

  public synchronized boolean isDropped() {
    return ROLLED_BACK.equals(failure);
  }

  /** Returns the cluster slot of all keys, or {@link HashSlots#NONE}. */
  public synchronized int slot() {
    return slot;
  }

  public synchronized void complete(List<Reply> results) {
    replies = failure == null && replies == null ? results : replies;
  }

  public synchronized void fail(Failure cause) {
    sealed = true;
    failure = failure == null && replies == null ? cause : failure;
  }

  /** Records that the writes are stored in Redis, so that recovery will apply them. */
  public synchronized void markLeftToRecovery() {
    leftToRecovery = true;
  }

  /** Returns why a write failed, or null if all were applied, rolled back or left to recovery. */
  public synchronized @Nullable RedisException findFailure() {
    if (failure != null) {
      boolean harmless = isDropped() || leftToRecovery || failure.equals(RESULTS_LOST);
      return harmless ? null : failure.toException();
    }
    try {
      Objects.requireNonNullElse(replies, List.<Reply>of()).forEach(Reply::orThrow);
      return null;
    } catch (RedisException e) {
      return e;
    }
  }

  public void drop() {
    fail(ROLLED_BACK);
  }
}
