package io.keyway.redis.jca.tx.xa;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import io.keyway.redis.jca.tx.write.TransientFailures;
import io.keyway.redis.routing.CommandSpec;
import io.keyway.redis.routing.CommandTable;
import io.keyway.redis.util.Failure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Builds the scripts that decide and apply an XA branch on a server above {@code maxmemory}, where
 * a MULTI..EXEC block is rejected. Each returns null if the record has changed.
 */
final class FullServerCommit {
  private static final Script APPLY =
      Script.fromResource(FullServerCommit.class, "commit-when-full.lua");
  private static final Script DECIDE =
      Script.fromResource(FullServerCommit.class, "decide-when-full.lua");

  /** Lua's {@code unpack} fails at about 8,000 values. */
  private static final int MAX_COMMAND_ARGUMENTS = 7_000;

  private FullServerCommit() {}

  static boolean isOutOfMemory(RedisException failure) {
    return TransientFailures.isOutOfMemory(Failure.of(failure));
  }

  static Command<Reply> buildDecision(BranchRecord record, BranchIndex index) {
    return Command.named("EVAL")
        .script(DECIDE)
        .arg(1)
        .key(index.recordKey(record.id()))
        .arg(record.encodeHeader())
        .arg(new BranchRecord(BranchRecord.State.DECIDED, record.id(), record.commands()).encode())
        .returning(reply -> reply);
  }

  /**
   * Returns null if a script cannot run one of the record's commands. The script returns only their
   * errors, because Lua would round large integers in their results.
   */
  static @Nullable Command<Reply> buildCommand(
      BranchRecord record, BranchIndex index, Duration retention, boolean removeFromIndex) {
    // Declared keys let the server check rights and slots before the script starts.
    List<byte[]> keys = new ArrayList<>();
    for (Command<?> command : record.commands()) {
      CommandSpec spec = CommandTable.findSpec(command);
      String name = command.name();
      if (spec == null
          || name.startsWith("EVALSHA")
          || name.startsWith("FCALL")
          || command.size() > MAX_COMMAND_ARGUMENTS) {
        return null;
      }
      List<byte[]> commandKeys = spec.keys().extractKeys(command);
      if (commandKeys.isEmpty() && !name.equals("PUBLISH") && !name.startsWith("EVAL")) {
        return null;
      }
      keys.addAll(commandKeys);
    }
    Command.Builder<String, String> call =
        Command.named("EVAL")
            .script(APPLY)
            .arg(3 + keys.size())
            .key(index.recordKey(record.id()))
            .key(index.key())
            .key(index.ownerKey(record.id()));
    keys.forEach(call::arg);
    call.arg(record.encodeHeader())
        .arg(new BranchRecord(BranchRecord.State.COMMITTED, record.id(), List.of()).encode())
        .arg(Math.max(1, retention.toMillis()))
        .arg(removeFromIndex ? record.id().toString() : "");
    for (Command<?> command : record.commands()) {
      call.arg(command.size());
      for (int i = 0; i < command.size(); i++) {
        call.arg(command.argument(i));
      }
    }
    return call.returning(reply -> reply);
  }
}
