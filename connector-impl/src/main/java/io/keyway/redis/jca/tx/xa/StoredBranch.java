package io.keyway.redis.jca.tx.xa;

import static io.keyway.redis.jca.tx.xa.BranchRecord.State.COMMITTED;
import static io.keyway.redis.jca.tx.xa.BranchRecord.State.DECIDED;
import static io.keyway.redis.jca.tx.xa.BranchRecord.State.MIXED;
import static io.keyway.redis.jca.tx.xa.BranchRecord.State.PREPARED;
import static io.keyway.redis.jca.tx.xa.BranchRecord.State.ROLLED_BACK;

import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.client.CommitConnection;
import io.keyway.redis.config.Setting;
import io.keyway.redis.jca.tx.write.Committer;
import io.keyway.redis.jca.tx.write.Durability;
import io.keyway.redis.jca.tx.write.WriteBuffer;
import io.keyway.redis.jca.tx.xa.BranchRecord.State;
import io.keyway.redis.util.Failure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Moves one branch's record from state to state.
 *
 * <pre>
 * absent -> PREPARED -> DECIDED -> COMMITTED -> MIXED
 *    |          |-------------------^
 *    '----------'-----> ROLLED_BACK
 * </pre>
 *
 * <p>A step watches the record on a lease, reads it, and changes it in one block with whatever else
 * it does. So it can be retried after any failure, also while an earlier attempt is still in flight
 * or another server recovers the branch: one of them wins, and the writes run once.
 *
 * <p>The instance that prepares a branch first tries each step as one block on the shared socket.
 * The owner key makes that safe. It is created with the record, and deleted in the block that
 * applies the branch or rolls it back, and such a step aborts unless it exists. After any failure
 * the instance uses leases only, so at most one of these blocks is ever in flight.
 */
public final class StoredBranch {
  public static final Failure RECORD_MISSING =
      new Failure(Reason.UNEXPECTED_REPLY, "their prepared record is gone", null, true);
  public static final Failure ROLLED_BACK_ELSEWHERE =
      new Failure(Reason.ROLLED_BACK, "another transaction manager rolled them back");

  private final Committer committer;
  private final Durability durability;
  private final Duration retention;
  private final BranchIndex index;
  private final BranchId id;
  private final String key;
  private final String ownerKey;
  private final String indexEntry;

  // The commands that end a committed branch, which the dry run and the commit both send.
  private final Command<?> committedWrite;
  private final Command<?> ownerRemoval;
  private final Command<?> indexRemoval;

  // State accumulated over the attempts.
  private boolean mayBePrepared;
  private boolean commandFailed;

  /** The commands, while this instance has prepared the branch and none of its steps has failed. */
  private volatile @Nullable List<Command<?>> ownedCommands;

  public StoredBranch(Committer committer, BranchIndex index, BranchId id) {
    this.committer = committer;
    this.durability = committer.durability;
    this.retention = committer.settings.get(Setting.XA_RETENTION);
    this.index = index;
    this.id = id;
    this.key = index.recordKey(id);
    this.ownerKey = index.ownerKey(id);
    this.indexEntry = id.toString();
    this.committedWrite = buildFinalStateCommand(COMMITTED);
    this.ownerRemoval = Command.of("DEL", ownerKey);
    this.indexRemoval = Command.named("SREM").key(index.key()).arg(indexEntry).returningNothing();
  }

  public String getRecordKey() {
    return key;
  }

  public boolean mayBePrepared() {
    return mayBePrepared;
  }

  /** Stores the commands, if the server would accept them now and cannot evict the record. */
  public void prepare(List<Command<?>> commands, BranchOwner owner) {
    committer.runWithRetries(connection -> prepare(connection, commands, owner));
  }

  private State prepare(CommitConnection connection, List<Command<?>> commands, BranchOwner owner) {
    if (connection.client().evictionPolicies().canEvictWithoutTtl(key)) {
      throw Failure.refused(
          "the server's maxmemory-policy is allkeys-*, which could evict a prepared transaction."
              + " XA needs noeviction or a volatile-* policy.");
    }
    BranchRecord record = new BranchRecord(PREPARED, id, commands);
    Command<?> ownerWrite = Command.of("SET", ownerKey, owner.format(), "NX");
    boolean isOnlyAttempt = !mayBePrepared && !durability.isRequired();
    if (isOnlyAttempt) {
      storeIfAbsent(connection, record, ownerWrite);
    } else {
      BranchRecord found = watchAndRead(connection);
      if (found != null && !(mayBePrepared && Arrays.equals(found.encode(), record.encode()))) {
        throw createDuplicateError();
      }
      mayBePrepared = true;
      storeDurably(connection, record, ownerWrite);
    }
    try {
      // This comes last, since the record itself may have filled the server.
      connection.dryRun(buildCommitCommands(commands, true), index.keyOf("barrier"));
    } catch (RedisException e) {
      if (isOnlyAttempt && e.reason() == Reason.SERVER_ERROR) {
        deleteRecord(connection);
        mayBePrepared = false;
      }
      throw e;
    }
    ownedCommands = isOnlyAttempt ? commands : null;
    return PREPARED;
  }

  private void storeIfAbsent(
      CommitConnection connection, BranchRecord record, Command<?> ownerWrite) {
    List<Reply> replies;
    try {
      replies =
          connection.runBlock(
              List.of(buildSetCommand(record).arg("NX").raw(), buildIndexAddition(), ownerWrite));
    } catch (RedisException e) {
      mayBePrepared = e.mayHaveRun();
      throw e;
    }
    if (replies.getFirst().isNull()) {
      throw createDuplicateError();
    }
    mayBePrepared = true;
    replies.forEach(Reply::orThrow);
  }

  private RedisException createDuplicateError() {
    return Failure.refused("XA branch " + id + " has a record already");
  }

  /**
   * Runs a step without a lease, if this instance owns the branch. Returns false if the step must
   * be repeated on a lease.
   */
  private boolean tryAsOwner(BiConsumer<CommitConnection, List<Command<?>>> step) {
    List<Command<?>> commands = ownedCommands;
    if (commands == null) {
      return false;
    }
    ownedCommands = null;
    try {
      ownedCommands =
          committer.withConnection(connection -> {
            step.accept(connection, commands);
            return commands;
          });
      return true;
    } catch (RedisException e) {
      if (e.reason() == Reason.TIMEOUT) {
        throw e; // Another attempt would double the caller's wait.
      }
      return false;
    }
  }

  /**
   * NX modifies the key only if it is missing, and the key that it then creates expires at once.
   */
  private List<Reply> runIfOwned(CommitConnection connection, List<Command<?>> block) {
    return connection.runGuardedBlock(Command.of("SET", ownerKey, "", "NX", "PX", "1"), block);
  }

  /** Returns the node that prepared the branch, if that is recorded and it has not ended. */
  public @Nullable BranchOwner findOwner() {
    return BranchOwner.parse(
        committer.<@Nullable String>runWithRetries(connection -> connection.get(ownerKey)));
  }

  /** Returns the record's state, or null if there is none. */
  public @Nullable State readState() {
    BranchRecord record = committer.<@Nullable BranchRecord>runWithRetries(this::watchAndRead);
    return record == null ? null : record.state();
  }

  /**
   * Records that a prepared branch has committed. Returns its state, or null if it has no record.
   */
  public @Nullable State decide() {
    return tryAsOwner(this::decideAsOwner)
        ? DECIDED
        : committer.<@Nullable State>runWithRetries(this::decide);
  }

  private void decideAsOwner(CommitConnection connection, List<Command<?>> commands) {
    Command<?> write = buildSetCommand(new BranchRecord(DECIDED, id, commands)).raw();
    // The key in EXISTS makes a cluster redirect the block whenever it redirects the guard.
    runIfOwned(connection, List.of(write, Command.of("EXISTS", ownerKey))).forEach(Reply::orThrow);
  }

  private @Nullable State decide(CommitConnection connection) {
    BranchRecord record = watchAndRead(connection);
    if (record == null || !isUnapplied(record)) {
      return record == null ? null : record.state();
    }
    try {
      storeDurably(connection, new BranchRecord(DECIDED, id, record.commands()));
    } catch (RedisException e) {
      if (!FullServerCommit.isOutOfMemory(e)) {
        throw e;
      }
      executeIfUnchanged(connection, FullServerCommit.buildDecision(record, index));
      durability.await(connection);
    }
    return DECIDED;
  }

  private static boolean isUnapplied(BranchRecord record) {
    return record.state() == PREPARED || record.state() == DECIDED;
  }

  /**
   * Applies a prepared or decided branch.
   *
   * @param buffer the branch's writes, unless this is recovery
   * @param keepMixed whether a failed command leaves the record MIXED, for a transaction manager
   *     that is told of it and will forget it
   * @return the state that the record is left in, or null if there is none
   */
  public @Nullable State commit(@Nullable WriteBuffer buffer, boolean keepMixed) {
    if (buffer != null
        && !keepMixed
        && tryAsOwner((connection, commands) -> applyAsOwner(connection, commands, buffer))) {
      return COMMITTED;
    }
    try {
      return committer.<@Nullable State>runWithRetries(
          connection -> commit(connection, buffer, keepMixed));
    } catch (RedisException e) {
      if (keepMixed && commandFailed) {
        return MIXED; // Reported even though it could not be recorded.
      }
      throw e;
    }
  }

  private void applyAsOwner(
      CommitConnection connection, List<Command<?>> commands, WriteBuffer buffer) {
    List<Reply> replies =
        buffer.observeCommit(() -> runIfOwned(connection, buildCommitCommands(commands, true)));
    buffer.complete(replies);
    committer.checkReplies(commands, replies);
    // A server that is full during the guard, and no longer during the block, skips the guard.
    if (replies.get(commands.size() + 1).asLong() == 0) {
      committer.reportFailure("may have been applied twice", "XA branch " + id + " had ended");
    }
  }

  private @Nullable State commit(
      CommitConnection connection, @Nullable WriteBuffer buffer, boolean keepMixed) {
    BranchRecord record = watchAndRead(connection);
    if (record == null || record.state() == ROLLED_BACK) {
      return record == null ? null : ROLLED_BACK;
    }
    if (isUnapplied(record)) {
      apply(connection, record, buffer);
    }
    if ((keepMixed && commandFailed) || record.state() == MIXED) {
      storeDurably(connection, new BranchRecord(MIXED, id, List.of()));
      return MIXED;
    }
    if (record.state() == COMMITTED && durability.isRequired()) {
      // WAIT covers only the writes of its own socket, so a retry has to write again.
      executeAtomically(connection, buildCommitCommands(List.of(), false));
    }
    if (record.state() == COMMITTED || durability.isRequired()) {
      durability.await(connection);
      connection.execute(indexRemoval);
    }
    return COMMITTED;
  }

  private void apply(
      CommitConnection connection, BranchRecord record, @Nullable WriteBuffer buffer) {
    List<? extends Command<?>> commands = buffer != null ? buffer.seal() : record.commands();
    if (buffer == null) {
      commands.forEach(connection::checkDeferrable);
    }
    Supplier<List<Reply>> block =
        () -> connection.runBlock(buildCommitCommands(commands, !durability.isRequired()));
    List<Reply> replies;
    try {
      replies = buffer == null ? block.get() : buffer.observeCommit(block);
      if (buffer != null) {
        buffer.complete(replies);
      }
    } catch (RedisException e) {
      replies = applyOnFullServer(connection, record, e);
    }
    commandFailed = !committer.checkReplies(commands, replies);
  }

  /**
   * Returns an error or null reply for each command. Rethrows {@code failure} if it cannot help.
   */
  private List<Reply> applyOnFullServer(
      CommitConnection connection, BranchRecord record, RedisException failure) {
    Command<Reply> script =
        FullServerCommit.isOutOfMemory(failure)
            ? FullServerCommit.buildCommand(record, index, retention, !durability.isRequired())
            : null;
    if (script == null) {
      throw failure;
    }
    return executeIfUnchanged(connection, script).asList().stream()
        .map(Reply::asString)
        .map(error -> error == null || error.isEmpty() ? Reply.ofNull() : Reply.ofError(error))
        .toList();
  }

  /** Runs a script of {@link FullServerCommit}, and throws CONFLICT if the record has changed. */
  private Reply executeIfUnchanged(CommitConnection connection, Command<Reply> script) {
    Reply reply = connection.execute(script);
    if (reply.isNull()) {
      throw new RedisException(
          Reason.CONFLICT, false, "the record of XA branch " + id + " has changed");
    }
    return reply;
  }

  /** A commit that has yet to be confirmed stays in the index, or recovery would not finish it. */
  private List<Command<?>> buildCommitCommands(
      List<? extends Command<?>> commands, boolean removeFromIndex) {
    List<Command<?>> block = new ArrayList<>(commands);
    block.add(committedWrite);
    block.add(ownerRemoval);
    if (removeFromIndex) {
      block.add(indexRemoval);
    }
    return block;
  }

  /**
   * Ends a branch that has not committed, and returns its state. A DECIDED record is left as it is.
   * The ROLLED_BACK record makes a prepare that is still in flight fail. It need not be durable:
   * recovery would roll back again.
   */
  public State rollback() {
    return committer.runWithRetries(this::rollback);
  }

  private State rollback(CommitConnection connection) {
    BranchRecord record = watchAndRead(connection);
    State state = record == null || record.state() == PREPARED ? ROLLED_BACK : record.state();
    if (state != MIXED && state != DECIDED) {
      endRecord(connection, buildFinalStateCommand(state));
    }
    return state;
  }

  /** Removes the record of a mixed outcome, and returns the state that it found. */
  public @Nullable State forget() {
    return committer.<@Nullable State>runWithRetries(this::forget);
  }

  private @Nullable State forget(CommitConnection connection) {
    BranchRecord record = watchAndRead(connection);
    if (record != null && record.state() == MIXED) {
      endRecord(connection, Command.of("DEL", key));
    }
    return record == null ? null : record.state();
  }

  /** A full server rejects the block but still runs deletions, so there the record is deleted. */
  private void endRecord(CommitConnection connection, Command<?> finalWrite) {
    try {
      executeAtomically(connection, List.of(finalWrite, ownerRemoval, indexRemoval));
    } catch (RedisException e) {
      if (!FullServerCommit.isOutOfMemory(e)) {
        throw e;
      }
      deleteRecord(connection);
    }
  }

  private void deleteRecord(CommitConnection connection) {
    connection.execute("DEL", key, ownerKey).orThrow();
    connection.execute(indexRemoval);
  }

  private @Nullable BranchRecord watchAndRead(CommitConnection connection) {
    Pending<byte @Nullable []> read;
    try (Pipeline pipeline = connection.pipeline()) {
      pipeline.execute(Command.named("WATCH").key(key).returningNothing());
      read = pipeline.execute(Command.named("GET").key(key).returning(Reply::asBytes));
    }
    byte[] stored = read.get();
    return stored == null ? null : BranchRecord.decode(stored, id);
  }

  /** Stores a record that recovery must find: in the index, durably, and with no expiry. */
  private void storeDurably(
      CommitConnection connection, BranchRecord record, Command<?>... furtherWrites) {
    List<Command<?>> block = new ArrayList<>(List.of(furtherWrites));
    block.add(buildSetCommand(record).raw());
    block.add(buildIndexAddition());
    executeAtomically(connection, block);
    durability.await(connection);
  }

  private Command<?> buildFinalStateCommand(State state) {
    long millis = Math.max(1, retention.toMillis());
    return buildSetCommand(new BranchRecord(state, id, List.of())).arg("PX").arg(millis).raw();
  }

  private Command.Builder<String, String> buildSetCommand(BranchRecord record) {
    return Command.named("SET").key(key).arg(record.encode());
  }

  private Command<?> buildIndexAddition() {
    return Command.of("SADD", index.key(), indexEntry);
  }

  private static void executeAtomically(CommitConnection connection, List<Command<?>> block) {
    connection.runBlock(block).forEach(Reply::orThrow);
  }
}
