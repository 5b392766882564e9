package io.keyway.redis.toolkit.internal.lock;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import io.keyway.redis.toolkit.internal.expiry.ExpiryFormat;
import io.keyway.redis.toolkit.internal.keys.OwnerTokens;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Runs a lock's scripts with the owner token of one acquisition. */
final class LockScripts {
  private static final Script ACQUIRE =
      ExpiryFormat.loadScript(LockScripts.class, "lock-acquire.lua");
  private static final Script RENEW = ExpiryFormat.loadScript(LockScripts.class, "lock-renew.lua");
  private static final Script RELEASE =
      ExpiryFormat.loadScript(LockScripts.class, "lock-release.lua");

  private final List<String> keys;
  private final String ownerToken = OwnerTokens.generateToken();
  private final String leaseMillis;
  private final List<String> arguments;

  LockScripts(String key, long leaseMillis) {
    this.keys = List.of(key);
    this.leaseMillis = Long.toString(leaseMillis);
    this.arguments = List.of(ownerToken, this.leaseMillis);
  }

  String getKey() {
    return keys.getFirst();
  }

  /**
   * Returns the fencing token, which is positive, or else the negated milliseconds until the
   * holder's lease expires.
   *
   * @param waiting whether the holder's release must publish a message
   */
  long acquire(RedisConnection connection, boolean waiting) {
    List<String> acquireArguments = waiting ? List.of(ownerToken, leaseMillis, "wait") : arguments;
    return connection.eval(ACQUIRE, keys, acquireArguments).asLong();
  }

  /** As {@link #acquire}, for a caller that does not listen for a release. */
  CompletableFuture<Long> acquireAsync(RedisConnection connection) {
    return connection.async().eval(ACQUIRE, keys, arguments).thenApply(Reply::asLong);
  }

  /** Renews the lock, and raises its stored fencing token to at least {@code minToken}. */
  CompletableFuture<Boolean> renewWithToken(RedisConnection connection, long minToken) {
    List<String> renewArguments = List.of(ownerToken, leaseMillis, Long.toString(minToken));
    return connection.async().eval(RENEW, keys, renewArguments).thenApply(Reply::asBoolean);
  }

  CompletableFuture<Boolean> renew(RedisConnection connection, Duration timeout) {
    return connection
        .withTimeout(timeout)
        .async()
        .eval(RENEW, keys, arguments)
        .thenApply(Reply::asBoolean);
  }

  boolean release(RedisConnection connection) {
    return connection.eval(RELEASE, keys, arguments).asBoolean();
  }

  /** Releases without waiting, so on an interrupted thread too. If that fails, the lock expires. */
  CompletableFuture<Boolean> releaseAsync(RedisConnection connection) {
    return connection.async().eval(RELEASE, keys, arguments).thenApply(Reply::asBoolean);
  }

  /** A name may come from a request, and must not inject a log line. */
  static String describeLock(String key) {
    return "the lock " + key.replaceAll("\\p{Cc}|\\R", "?");
  }

  @Override
  public String toString() {
    return describeLock(getKey());
  }
}
