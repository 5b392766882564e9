package io.keyway.redis.jca.tx.write;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.client.Client;
import io.keyway.redis.client.ClientRegistry;
import io.keyway.redis.client.CommitConnection;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.util.Failure;
import io.keyway.redis.util.Interrupts;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Applies buffered writes to Redis, and logs and counts failures. */
public final class Committer {
  private static final System.Logger LOG = SafeLogger.getLogger(Committer.class.getName());

  private static final int MAX_ATTEMPTS = 4;

  private final ClientRegistry clients;
  public final Settings settings;
  private final AtomicLong failedCommits;
  public final Durability durability;

  public Committer(ClientRegistry clients, Settings settings, AtomicLong failedCommits) {
    this.clients = clients;
    this.settings = settings;
    this.failedCommits = failedCommits;
    this.durability = Durability.of(settings);
  }

  /** Works on any thread, an interrupted one too, and after the managed connection is destroyed. */
  public <T extends @Nullable Object> T withConnection(Function<CommitConnection, T> work) {
    Client client = clients.acquire(settings);
    try (CommitConnection connection = new CommitConnection(client)) {
      return Interrupts.callWithInterruptCleared(() -> work.apply(connection));
    } finally {
      clients.release(client);
    }
  }

  /**
   * Retries {@code step} on a new connection after CONFLICT or CONNECTION_LOST, which involve no
   * timeout.
   */
  public <T extends @Nullable Object> T runWithRetries(Function<CommitConnection, T> step) {
    for (int attempt = 1; ; attempt++) {
      try {
        return withConnection(step);
      } catch (RedisException e) {
        boolean retryable = e.reason() == Reason.CONFLICT || e.reason() == Reason.CONNECTION_LOST;
        if (!retryable || attempt == MAX_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  /**
   * Applies the buffer as one MULTI/EXEC block, which is sent once, and completes the buffer.
   *
   * @return false if the block ran, but one of its commands failed
   * @throws RedisException if it did not run, or if that is unknown
   */
  public boolean commitInOnePhase(WriteBuffer buffer) {
    List<Command<?>> commands = buffer.seal();
    if (commands.isEmpty()) {
      return true;
    }
    try {
      return withConnection(
          connection -> apply(connection, buffer, _ -> runBlockOrPipeline(connection, buffer)));
    } catch (RedisException e) {
      String outcome = e.mayHaveRun() ? "have an unknown outcome" : "were not applied";
      throw failBuffer(buffer, outcome, Failure.of(e)).toException();
    }
  }

  /** Some versions refuse every command inside MULTI when they are full, even DEL. */
  public static List<Reply> runBlockOrPipeline(CommitConnection connection, WriteBuffer buffer) {
    try {
      return connection.runBlock(buffer.seal());
    } catch (RedisException e) {
      if (canRunOnFullServer(buffer, Failure.of(e))) {
        return connection.runPipeline(buffer.seal());
      }
      throw e;
    }
  }

  /** Returns whether a full server refused a block that stores nothing. */
  public static boolean canRunOnFullServer(WriteBuffer buffer, Failure failure) {
    return !failure.mayHaveRun()
        && TransientFailures.isOutOfMemory(failure)
        && !buffer.storesData();
  }

  /** Runs the buffer's commands with {@code sender}, and returns whether all of them succeeded. */
  public boolean apply(
      CommitConnection connection,
      WriteBuffer buffer,
      Function<List<Command<?>>, List<Reply>> sender) {
    List<Command<?>> commands = buffer.seal();
    if (durability.isRequired()) {
      connection.awaitLease(settings.get(Setting.ACQUIRE_TIMEOUT));
    }
    List<Reply> replies = buffer.observeCommit(() -> sender.apply(commands));
    buffer.complete(replies);
    boolean allSucceeded = checkReplies(commands, replies);
    durability.await(connection);
    return allSucceeded;
  }

  /** Returns whether every command succeeded, and reports the first that did not. */
  public boolean checkReplies(List<? extends Command<?>> commands, List<Reply> replies) {
    for (int i = 0; i < commands.size(); i++) {
      try {
        replies.get(i).orThrow();
      } catch (RedisException e) {
        reportFailure("were applied in part", commands.get(i) + " failed: " + e.getMessage());
        return false;
      }
    }
    return true;
  }

  /** Reports a failure, and makes it the result of the buffer's commands. */
  public Failure failBuffer(@Nullable WriteBuffer buffer, String outcome, Failure cause) {
    Failure failure =
        new Failure(
            cause.reason(),
            reportFailure(outcome, cause.message()),
            cause.cause(),
            cause.mayHaveRun());
    if (buffer != null) {
      buffer.fail(failure);
    }
    return failure;
  }

  /** Logs and counts a failure, and returns the message. */
  public String reportFailure(String outcome, String cause) {
    String message =
        "a transaction's writes to " + settings.address() + " " + outcome + ": " + cause;
    failedCommits.incrementAndGet();
    LOG.log(Level.WARNING, message);
    return message;
  }
}
