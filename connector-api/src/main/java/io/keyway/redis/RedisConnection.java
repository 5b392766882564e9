package io.keyway.redis;

import io.keyway.redis.commands.AsyncCommands;
import io.keyway.redis.commands.BlockingCommands;
import io.keyway.redis.commands.QueuedCommands;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A borrowed connection: cheap to get, and closed as soon as the work is done.
 *
 * <p>Stateless commands use a socket that all callers share. The first command that sets state,
 * blocks or is unknown to Keyway moves this connection to a <em>lease</em>: a pooled socket that it
 * uses exclusively until it is closed. (The lease of a distributed lock is unrelated: it is the
 * lock's time to live.) That socket is reset before it is reused. Commands take effect in the order
 * in which they were submitted, including across that switch.
 */
public interface RedisConnection extends BlockingCommands<String, String>, AutoCloseable {
  /** Returns the typed commands in their asynchronous form. */
  AsyncCommands<String, String> async();

  /**
   * Sends any command without waiting. An error from the server completes the future normally, with
   * an {@linkplain Reply#isError() error reply}.
   */
  default CompletableFuture<Reply> executeAsync(String... nameAndArguments) {
    return async().execute(nameAndArguments);
  }

  /** Starts a pipeline. */
  Pipeline pipeline();

  /** Starts a MULTI..EXEC block. */
  Transaction multi();

  /**
   * Runs an optimistic transaction: watches the keys, calls {@code body}, and executes what it
   * queued. If one of the keys changed meanwhile, nothing is written and it starts again. No other
   * failure is retried. This takes a lease.
   *
   * <pre>{@code
   * connection.watch(List.of("stock"), 10, transaction -> {
   *   long left = Long.parseLong(connection.get("stock"));
   *   return left > 0 ? transaction.decr("stock") : null;
   * });
   * }</pre>
   *
   * @param keys the keys whose change aborts an attempt
   * @param maxAttempts the maximum number of calls of {@code body}
   * @param body reads through this connection and queues its writes on the transaction
   * @return what {@code body} returned in the attempt that succeeded
   * @throws RedisException with reason {@code CONFLICT} if every attempt was aborted
   */
  default <T extends @Nullable Object> T watch(
      Collection<String> keys, int maxAttempts, Function<Transaction, T> body) {
    return watch(Codec.STRING, keys, maxAttempts, body);
  }

  /** As {@link #watch(Collection, int, Function)}, for keys that are not strings. */
  <K, T extends @Nullable Object> T watch(
      Codec<K> keyCodec, Collection<K> keys, int maxAttempts, Function<Transaction, T> body);

  /**
   * Returns the typed commands as writes of the calling thread's Jakarta transaction. They are
   * buffered, applied as one MULTI..EXEC block when it commits, and dropped when it rolls back or
   * times out. The buffer belongs to the transaction, so this connection can be closed before that.
   * Reads on the connection run at once, and do not see the buffer.
   *
   * <pre>{@code
   * entityManager.merge(product);
   * connection.onCommit().del("product:" + product.id());
   * }</pre>
   *
   * <p>A command is refused with reason {@code REFUSED} outside a transaction, as it always is
   * without a container, and with {@code LIMIT_EXCEEDED} past {@code maxOnCommitBytes}. Where
   * {@link Pending#get()} has no result, its exception gives the cause:
   *
   * <ul>
   *   <li>reason {@code REFUSED}: the transaction has not ended yet, or its writes await a retry
   *   <li>reason {@code ROLLED_BACK}: the command was dropped
   *   <li>reason {@code SERVER_ERROR}: the server refused it
   *   <li>any other: applying failed, and {@link RedisException#mayHaveRun()} is true if the
   *       outcome is unknown
   * </ul>
   */
  QueuedCommands<String, String> onCommit();

  /**
   * As {@link #onCommit()}, except that outside a transaction each command runs at once. It then
   * throws if it fails.
   */
  QueuedCommands<String, String> onCommitOrNow();

  /**
   * Returns the typed commands as best-effort writes that follow the commit, at every {@code
   * transactionLevel}. They are sent once, after the {@link #onCommit()} writes, and dropped on a
   * rollback. Their failure is logged and set on their results, and never fails the transaction.
   * Outside a transaction each command runs at once, and throws if it fails.
   */
  QueuedCommands<String, String> afterCommit();

  /**
   * Returns a view of this connection that may write at once inside a Jakarta transaction, which a
   * factory at the local or XA level otherwise refuses. A rollback does not undo such writes.
   * Closing either closes both.
   */
  RedisConnection immediately();

  /**
   * Returns a view of this connection whose calls, pipelines and transactions have this timeout in
   * place of {@code commandTimeout}. Closing either closes both.
   */
  RedisConnection withTimeout(Duration timeout);

  /**
   * Takes a lease and passes its RESP3 pushes, such as CLIENT TRACKING's invalidations, to the
   * handler: one at a time, in order, until this connection is closed. Without a container the
   * handler runs on the I/O thread and must not block.
   */
  void onPush(Consumer<Reply> handler);

  /**
   * Closes this connection and, if it holds a lease, closes that socket at once instead of reusing
   * it. Calls in flight on that socket fail.
   */
  void discardConnection();

  /**
   * Releases the connection without waiting for the network. Asynchronous calls already made still
   * finish; later calls fail with {@code CLOSED}. Closing again does nothing.
   */
  @Override
  void close();

  @Override
  default Codecs<String, String> codecs() {
    return Codecs.STRINGS;
  }
}
