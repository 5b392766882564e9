package io.keyway.redis.extension;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.CircuitBreaker;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Keeps the open breakers by node address. While there is none, no address is computed. */
final class NodeCircuitBreaker implements CircuitBreaker {
  private static final long OPEN_NANOS = SECONDS.toNanos(1);
  private static final Set<Reason> SLOW_FAILURES =
      Set.of(Reason.TIMEOUT, Reason.CONNECT_FAILED, Reason.POOL_EXHAUSTED);

  private record OpenBreaker(Failure cause, Deadline probeDeadline) {}

  private final Map<String, OpenBreaker> openBreakers = new ConcurrentHashMap<>();
  private final long commandTimeoutNanos;

  NodeCircuitBreaker(long commandTimeoutNanos) {
    this.commandTimeoutNanos = commandTimeoutNanos;
  }

  @Override
  public void checkCallPermitted(CallerContext caller, String key) {
    if (openBreakers.isEmpty()) {
      return;
    }
    String node = caller.getNodeAddress(key);
    OpenBreaker breaker = openBreakers.get(node);
    if (breaker != null
        && (breaker.probeDeadline().remainingNanos() > 0 || !tryStartProbe(node, breaker))) {
      throw breaker.cause().toException();
    }
  }

  private boolean tryStartProbe(String node, OpenBreaker breaker) {
    return openBreakers.replace(
        node,
        breaker,
        new OpenBreaker(breaker.cause(), Deadline.after(commandTimeoutNanos + OPEN_NANOS)));
  }

  @Override
  public void recordResult(CallerContext caller, String key, @Nullable RedisException failure) {
    boolean isSlowFailure = failure != null && SLOW_FAILURES.contains(failure.reason());
    if (!isSlowFailure && openBreakers.isEmpty()) {
      return;
    }
    String node;
    try {
      node = caller.getNodeAddress(key);
    } catch (RedisException _) {
      return; // The factory is closed.
    }
    if (failure != null && isSlowFailure) {
      String message = "not sent: the circuit breaker is open after: " + failure.getMessage();
      openBreakers.put(
          node,
          new OpenBreaker(new Failure(failure.reason(), message), Deadline.after(OPEN_NANOS)));
    } else {
      openBreakers.remove(node);
      // No call probes a node that a failover has replaced, so its breaker would stay for good.
      openBreakers.values().removeIf(other -> other.probeDeadline().remainingNanos() < -OPEN_NANOS);
    }
  }
}
