package io.keyway.redis.client;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.Codec;
import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.pool.Node;
import io.keyway.redis.transport.Endpoint;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;

/**
 * A connection that completes Jakarta transactions. It uses dedicated sockets, which borrowers
 * cannot exhaust, and never reads from a replica.
 */
public final class CommitConnection extends ClientConnection {
  private static final long STALL_THRESHOLD_NANOS = SECONDS.toNanos(1);

  private final Client borrowersClient;

  public CommitConnection(Client client) {
    super(client.getCommitClient());
    this.borrowersClient = client;
  }

  /**
   * Runs the commands as one block, and returns their replies, errors included. If EXEC returns
   * none, it throws as {@link io.keyway.redis.Transaction#exec()} does.
   */
  public List<Reply> runBlock(List<? extends Command<?>> commands) {
    return buildTransaction(commands).execForReplies();
  }

  /**
   * As {@link #runBlock}, without a further round trip or a lease, but {@code guard} runs first. If
   * it or another client modifies its key, nothing else runs and the reason is {@code CONFLICT}.
   */
  public List<Reply> runGuardedBlock(Command<Reply> guard, List<? extends Command<?>> commands) {
    ClientTransaction block = buildTransaction(commands);
    block.setGuard(guard);
    return block.execForReplies();
  }

  /** Runs the commands outside MULTI, and returns their replies, errors included. */
  public List<Reply> runPipeline(List<? extends Command<?>> commands) {
    List<Pending<Reply>> results;
    try (Pipeline pipeline = pipeline()) {
      results = commands.stream().map(command -> pipeline.execute(copyAsRaw(command))).toList();
    }
    return results.stream().map(Pending::get).toList();
  }

  /** Returns a command with the same arguments, and no reference to a codec. */
  public static Command<Reply> copyAsRaw(Command<?> command) {
    return Command.of(
        IntStream.range(0, command.size()).mapToObj(command::argument).toArray(byte[][]::new));
  }

  /** Returns a section of INFO from the primary of {@code key}, or "" if the server refuses. */
  public String readInfo(String key, String section) {
    Node primary = client().topology().findPrimary(Codec.STRING.encode(key));
    if (primary == null) {
      throw new RedisException(Reason.REDIRECTED, false, "the primary of " + key + " is unknown");
    }
    Deadline deadline = Deadline.after(client().context.commandTimeoutNanos);
    try {
      Reply info = primary.sendInternal(Command.of("INFO", section), deadline).join();
      return info.isError() ? "" : String.valueOf(info.asString());
    } catch (CompletionException e) {
      throw Failure.of(e).toException();
    }
  }

  /**
   * Returns, without a round trip, whether the primary of {@code key} is connected, and neither
   * commits nor borrowers have found it unreachable or stalled.
   */
  public boolean isResponsive(String key) {
    byte[] keyBytes = Codec.STRING.encode(key);
    Node primary = client().topology().findPrimary(keyBytes);
    Node borrowersPrimary = borrowersClient.topology().findPrimary(keyBytes);
    return primary != null
        && primary.shared().isConnected()
        && !isFailing(primary.endpoint())
        && (borrowersPrimary == null || !isFailing(borrowersPrimary.endpoint()));
  }

  private static boolean isFailing(Endpoint endpoint) {
    return endpoint.isFailing() || endpoint.isStalled(System.nanoTime(), STALL_THRESHOLD_NANOS);
  }

  /**
   * Throws if the server would refuse to queue one of the commands. None of them runs.
   *
   * @param absentKey a key in their slot that never exists
   */
  public void dryRun(List<? extends Command<?>> commands, String absentKey) {
    buildTransaction(commands).dryRun(absentKey);
  }

  private ClientTransaction buildTransaction(List<? extends Command<?>> commands) {
    ClientTransaction block = newTransaction();
    commands.forEach(block::execute);
    return block;
  }
}
