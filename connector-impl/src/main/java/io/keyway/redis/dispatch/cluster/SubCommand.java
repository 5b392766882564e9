package io.keyway.redis.dispatch.cluster;

import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import io.keyway.redis.dispatch.MultiExecAttempt;
import io.keyway.redis.pool.Node;
import io.keyway.redis.spi.HashSlots;
import io.keyway.redis.topology.Redirect;
import io.keyway.redis.transport.Request;
import io.keyway.redis.util.Failure;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one cluster node runs of a caller's command: usually all of it. */
final class SubCommand {
  private static final Set<String> WRITING_SCRIPTS = Set.of("EVAL", "EVALSHA", "FCALL");

  final Command<?> command;
  final List<byte[]> keys;
  final int slot;

  /** The target node of a multi-node command, regardless of the slot map. */
  final @Nullable Node pinnedNode;

  final RedirectState redirectState = new RedirectState();

  @Nullable Reply reply;
  @Nullable Failure failure;

  /**
   * A script can write and then return an error that looks like a redirect. Inside MULTI the two
   * differ: a real redirect comes in place of QUEUED or of EXEC's array. A {@code Script} needs
   * none of this.
   */
  private final boolean canMimicRedirect;

  // How it was last sent.
  private boolean inMulti;
  private int replyIndex;

  SubCommand(Command<?> command, List<byte[]> keys, int slot) {
    this(command, keys, slot, null);
  }

  SubCommand(Command<?> command, Node pinnedNode) {
    this(command, List.of(), HashSlots.NONE, pinnedNode);
  }

  private SubCommand(Command<?> command, List<byte[]> keys, int slot, @Nullable Node pinnedNode) {
    this.command = command;
    this.keys = keys;
    this.slot = slot;
    this.pinnedNode = pinnedNode;
    this.canMimicRedirect = WRITING_SCRIPTS.contains(command.name()) && !command.runsScript();
  }

  boolean isComplete() {
    return reply != null || failure != null;
  }

  boolean mayHaveRun() {
    return reply != null || (failure != null && failure.mayHaveRun());
  }

  /**
   * Adds this subcommand to a request's commands, with those that must surround it.
   *
   * @param watching whether the socket has a WATCH in force, which an EXEC of ours would end
   */
  void appendTo(List<Command<?>> commands, boolean watching) {
    inMulti = canMimicRedirect && !watching;
    if (redirectState.needsAsking()) {
      commands.add(MultiExecAttempt.ASKING);
    }
    if (inMulti) {
      commands.add(MultiExecAttempt.MULTI);
    }
    replyIndex = commands.size();
    commands.add(command);
    if (inMulti) {
      commands.add(MultiExecAttempt.EXEC);
    }
  }

  /** Reads its reply or failure from the ended request, or else returns the redirect. */
  @Nullable Redirect readOutcome(Request request) {
    Reply response = request.reply(replyIndex);
    if (inMulti && response != null) {
      Reply multi = request.reply(replyIndex - 1);
      if (multi == null || multi.isError()) {
        reply = response; // An ACL refused MULTI, so nothing proves that the script did not run.
        return null;
      }
      response = response.isError() ? response : request.reply(replyIndex + 1);
      if (response != null && response.type() == Reply.Type.ARRAY) {
        reply = response.asList().getFirst();
        return null;
      }
    }
    if (response == null) {
      failure = request.failure();
      return null;
    }
    boolean trusted = pinnedNode == null && (inMulti || !canMimicRedirect);
    Redirect redirect = trusted ? redirectState.parseRedirect(response) : null;
    reply = redirect == null ? response : null;
    return redirect;
  }
}
