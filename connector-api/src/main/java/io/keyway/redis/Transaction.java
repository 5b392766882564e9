package io.keyway.redis;

import io.keyway.redis.commands.QueuedCommands;

/**
 * Commands that run as one MULTI..EXEC block, with no other client's command between them. Nothing
 * is sent before {@link #exec()}, so dropping a transaction discards it. It is for one thread and
 * one use.
 *
 * <pre>{@code
 * Transaction transfer = connection.multi();
 * transfer.decrby("account:1", 10);
 * Pending<Long> balance = transfer.incrby("account:2", 10);
 * transfer.exec();
 * }</pre>
 */
public interface Transaction extends QueuedCommands<String, String> {
  /**
   * Runs the block and waits for its results.
   *
   * @throws RedisException with reason {@code CONFLICT} if a watched key changed and nothing ran;
   *     with {@code SERVER_ERROR} and {@code mayHaveRun()} false if the server rejected a command
   *     while queuing and nothing ran; with {@code SERVER_ERROR} and {@code mayHaveRun()} true if a
   *     typed command failed while running. Redis rolls nothing back then: the other commands have
   *     run, and their results are readable.
   */
  void exec();

  @Override
  default Codecs<String, String> codecs() {
    return Codecs.STRINGS;
  }
}
