package io.keyway.redis.spi;

import io.keyway.redis.Command;
import io.keyway.redis.MessageListener;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.Subscription;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Access to Redis with one caller's login, from {@link ExtensionContext#resolveCaller()}. It does
 * not use the container's pool, so a renewal or a release also works when the pool is exhausted or
 * the transaction is rollback-only. It is thread-safe, stays valid until the factory closes, and
 * has nothing to close.
 */
public interface CallerContext {
  /**
   * Opens a connection outside the container's pool and any transaction, without a round trip. It
   * uses the shared socket even with {@code sharing=false}, and reads from the primary whatever
   * {@code readFrom} says. Its futures complete on the I/O thread, so never pass it to application
   * code.
   */
  RedisConnection openConnection();

  /**
   * As {@link #openConnection()}, for renewing something that expires. Its single asynchronous
   * commands have queue capacity of their own, so they are sent even while the application's calls
   * fill {@code maxPendingCommands} or {@code maxPendingBytes}. Keep them few and small.
   */
  RedisConnection openRenewalConnection();

  /**
   * Opens a subscription with no topics, which the extension must close. {@code listener} runs on
   * the I/O thread, and must not block or run application code.
   */
  Subscription openSubscription(MessageListener<byte[]> listener);

  /**
   * Runs a read of one key through this login's near cache.
   *
   * @throws IllegalArgumentException if the near cache does not store replies to {@code command}
   */
  <T extends @Nullable Object> T readThroughNearCache(Command<T> command);

  /**
   * Returns {@code host:port} of the primary for {@code key}. If that is unknown, it returns the
   * first configured one, with Sentinel as {@code sentinelMaster@host:port}.
   */
  String getNodeAddress(String key);

  /**
   * Returns how many established shared sockets to this Redis deployment were closed or replaced.
   * While it is unchanged, no server that this JVM has read from has restarted.
   */
  long getSocketLossCount();

  /** Returns whether Redis grants {@code other} the same data, so that results may be shared. */
  boolean hasSameLogin(CallerContext other);

  /**
   * Returns for how long the current thread's transaction has been running at least. It is zero if
   * the thread has none, or if the transaction manager does not report start times.
   */
  Duration getTransactionAge();

  /**
   * Returns the listener that the current thread's transaction has under {@code key}. If it has
   * none, registers one from {@code supplier} first.
   *
   * @return null if the thread has no transaction
   * @throws RedisException if the transaction is no longer active, with reason {@code ROLLED_BACK}
   *     if it cannot commit
   */
  <L extends TransactionListener> @Nullable L registerTransactionListener(
      Object key, Class<L> type, Supplier<L> supplier);

  /**
   * Returns the listener that the current thread's transaction has under {@code key}, if any. It
   * also works in a transaction that is no longer active, whose listener may have been notified.
   */
  <L extends TransactionListener> @Nullable L findTransactionListener(Object key, Class<L> type);

  /**
   * Checks that the primary for {@code key} does not evict keys that have no TTL. It blocks only
   * for the first check of a server, and after a refusal.
   *
   * @throws RedisException with reason {@code REFUSED} if its {@code maxmemory-policy} is {@code
   *     allkeys-*} and {@code acceptEvictionRisk} is false, or another if Redis failed
   */
  void checkEvictionPolicy(String key);

  /** As {@link #checkEvictionPolicy}, without blocking. It may complete on the I/O thread. */
  CompletableFuture<Void> checkEvictionPolicyAsync(String key);
}
