package io.keyway.redis.jca.outbound;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.client.Client;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Checks with PING whether each client's server is reachable. A result is cached for one second,
 * because WildFly by default validates at every borrow. That would double the round trips, and with
 * an unresponsive server one caller would wait for one timeout per pooled connection.
 */
final class HealthChecks {
  private static final long RESULT_TTL_NANOS = SECONDS.toNanos(1);
  private static final long OUTAGE_NANOS = SECONDS.toNanos(60);
  private static final System.Logger LOG = SafeLogger.getLogger(HealthChecks.class.getName());

  /**
   * Bound while checks are skipped, and set to true when one is. The container calls back on the
   * borrower's thread, and passes on nothing but the login.
   */
  private static final ScopedValue<AtomicBoolean> CHECK_SKIPPED = ScopedValue.newInstance();

  private record CheckResult(boolean healthy, long checkedAtNanos) {}

  private final Map<Client, CheckResult> results = new ConcurrentHashMap<>();

  /** When a check last timed out or failed to connect. Null if one has succeeded since. */
  private volatile @Nullable Long unreachableAtNanos;

  /** Borrows for an asynchronous call, which must not wait for a PING and reports failures. */
  static <T> T callWithoutChecks(Supplier<T> allocation) {
    return ScopedValue.where(CHECK_SKIPPED, new AtomicBoolean()).call(allocation::get);
  }

  /** Returns whether this thread's checks are skipped, and if so records that one was requested. */
  private static boolean trySkipCheck() {
    boolean skipped = CHECK_SKIPPED.isBound();
    if (skipped) {
      CHECK_SKIPPED.get().set(true);
    }
    return skipped;
  }

  /**
   * Borrows during an outage. A check that the container requests is deferred until {@code
   * allocation} returns, so that the caller gets the failure and the container does not log each
   * one with a stack trace.
   */
  ConnectionHandle borrowThenCheck(Supplier<ConnectionHandle> allocation) {
    if (CHECK_SKIPPED.isBound()) {
      return allocation.get();
    }
    AtomicBoolean checkSkipped = new AtomicBoolean();
    ConnectionHandle handle = ScopedValue.where(CHECK_SKIPPED, checkSkipped).call(allocation::get);
    try {
      if (checkSkipped.get()) {
        verify(handle.client());
      }
      return handle;
    } catch (RuntimeException e) {
      handle.close();
      throw e;
    }
  }

  /** Sends a bounded PING, and throws its failure. */
  void verify(Client client) {
    if (trySkipCheck()) {
      return;
    }
    boolean healthy = false;
    try {
      client.verifyConnection();
      healthy = true;
      unreachableAtNanos = null;
    } catch (RedisException e) {
      if (e.reason() == Reason.CONNECT_FAILED || e.reason() == Reason.TIMEOUT) {
        unreachableAtNanos = System.nanoTime();
      }
      throw e;
    } finally {
      results.put(client, new CheckResult(healthy, System.nanoTime()));
    }
  }

  /** Returns whether the latest check, within the last minute, found the server unreachable. */
  boolean isInOutage() {
    Long sinceNanos = unreachableAtNanos;
    if (sinceNanos != null && System.nanoTime() - sinceNanos >= OUTAGE_NANOS) {
      unreachableAtNanos = null;
    }
    return unreachableAtNanos != null;
  }

  /** Returns the cached result, or else runs a check. */
  boolean isHealthy(Client client) {
    CheckResult result = getCachedResult(client);
    return result == null ? ping(client) : result.healthy() || trySkipCheck();
  }

  /** Ignores a cached success. A cached failure is used, so that a whole pool costs one timeout. */
  boolean isHealthyNow(Client client) {
    CheckResult result = getCachedResult(client);
    return (result == null || result.healthy()) && ping(client);
  }

  private @Nullable CheckResult getCachedResult(Client client) {
    CheckResult result = results.get(client);
    return result != null && System.nanoTime() - result.checkedAtNanos() < RESULT_TTL_NANOS
        ? result
        : null;
  }

  private boolean ping(Client client) {
    try {
      verify(client);
      return true;
    } catch (RuntimeException e) {
      LOG.log(Level.DEBUG, "a managed connection failed validation", e);
      return false;
    }
  }

  void removeResult(Client client) {
    results.remove(client);
  }
}
