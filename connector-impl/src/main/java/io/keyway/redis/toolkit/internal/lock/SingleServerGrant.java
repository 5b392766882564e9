package io.keyway.redis.toolkit.internal.lock;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.util.Interrupts;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** A lock that one server granted. It owns {@code connection} until it is released or lost. */
final class SingleServerGrant implements LockGrant {
  private final CallerContext caller;
  private final RedisConnection connection;
  private final LockScripts scripts;
  private final AtomicBoolean ownsConnection = new AtomicBoolean(true);

  SingleServerGrant(CallerContext caller, RedisConnection connection, LockScripts scripts) {
    this.caller = caller;
    this.connection = connection;
    this.scripts = scripts;
  }

  @Override
  public Object getLockId() {
    return scripts.getKey();
  }

  @Override
  public CompletableFuture<Boolean> renew(Duration timeout) {
    return scripts.renew(connection, timeout);
  }

  @Override
  public void stopRenewal() {
    if (ownsConnection.getAndSet(false)) {
      connection.close();
    }
  }

  @Override
  public boolean release() {
    try (RedisConnection releaseConnection = takeConnection()) {
      try {
        return Interrupts.callWithInterruptCleared(() -> scripts.release(releaseConnection));
      } catch (RedisException e) {
        if (!e.mayHaveRun()) {
          var _ = scripts.releaseAsync(releaseConnection);
        }
        throw e;
      }
    }
  }

  @Override
  public void releaseAsync() {
    try (RedisConnection releaseConnection = takeConnection()) {
      var _ = scripts.releaseAsync(releaseConnection);
    }
  }

  private RedisConnection takeConnection() {
    return ownsConnection.getAndSet(false) ? connection : caller.openConnection();
  }

  @Override
  public String toString() {
    return scripts.toString();
  }
}
