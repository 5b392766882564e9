package io.keyway.redis;

import io.keyway.redis.commands.AsyncCommands;
import io.keyway.redis.commands.BlockingCommands;
import io.keyway.redis.commands.QueuedCommands;
import java.time.Duration;

/**
 * The typed commands with nothing to close: each call borrows a connection and returns it. It is
 * thread-safe. Inject it, or get it from {@link RedisConnectionFactory#redis()}.
 *
 * <pre>{@code
 * long visits = redis.incr("visits:" + page);
 * }</pre>
 *
 * <p>Commands that depend on the state of one socket, such as SELECT, WATCH and WAIT, are refused
 * here. Use a {@link RedisConnection} for those, and to keep asynchronous calls in order.
 */
public interface Redis extends BlockingCommands<String, String> {
  /** Returns the same commands in their asynchronous form. */
  AsyncCommands<String, String> async();

  /**
   * Returns the same commands as writes that take effect when the calling thread's Jakarta
   * transaction commits. Outside a transaction they are refused.
   *
   * @see RedisConnection#onCommit()
   */
  QueuedCommands<String, String> onCommit();

  /** As {@link #onCommit()}, except that outside a transaction each command runs at once. */
  QueuedCommands<String, String> onCommitOrNow();

  /**
   * Returns the same commands as best-effort writes that follow the commit, and never fail it.
   *
   * @see RedisConnection#afterCommit()
   */
  QueuedCommands<String, String> afterCommit();

  /**
   * Returns a view whose writes may run at once inside a Jakarta transaction.
   *
   * @see RedisConnection#immediately()
   */
  Redis immediately();

  /** Returns a view whose calls have this timeout in place of {@code commandTimeout}. */
  Redis withTimeout(Duration timeout);

  @Override
  default Codecs<String, String> codecs() {
    return Codecs.STRINGS;
  }
}
