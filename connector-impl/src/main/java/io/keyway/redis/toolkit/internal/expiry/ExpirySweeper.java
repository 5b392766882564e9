package io.keyway.redis.toolkit.internal.expiry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.toolkit.internal.keys.Namespace;
import io.keyway.redis.util.Failure;
import io.keyway.redis.util.LogThrottle;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/**
 * Deletes the expired locks and claims of the namespaces that one factory uses. That only frees
 * memory, since the scripts treat an expired key as absent.
 *
 * <p>It finds them with SCAN. An index would need a second key in each script, and in a cluster
 * such a script fails for as long as its slot is migrating.
 *
 * <p>A budget paces it, as in an incremental garbage collector. Time adds one page a second. Each
 * new claim adds enough to scan several keys, so expired keys stay a bounded fraction of the
 * keyspace at any rate of claims. Each deletion adds some too, so a backlog is cleared without
 * pauses. It stops after a pass that finds no key without a TTL.
 */
public final class ExpirySweeper {
  private static final System.Logger LOG = SafeLogger.getLogger(ExpirySweeper.class.getName());
  private static final Script DELETE_EXPIRED =
      ExpiryFormat.loadScript(ExpirySweeper.class, "delete-expired.lua");

  /** Matches the kinds {@code lock} and {@code once}, in any namespace. */
  private static final String KEY_PATTERN = "*:[lo][on]c[ke]:{*";

  private static final String INITIAL_CURSOR = "0";
  private static final Duration INTERVAL = Duration.ofSeconds(1);
  private static final Duration RETRY_DELAY = Duration.ofSeconds(5);
  private static final int MAX_CALLS_IN_FLIGHT = 32;

  // The budget's unit is the cost of one key in a SCAN.
  private static final int PAGE_SIZE = 1000;
  private static final int READ_COST = 10;
  private static final int BUDGET_PER_CLAIM = 50;
  private static final long MAX_BUDGET = 1_000_000;

  /** A namespace to sweep, with the login of a recent writer. */
  private static final class Target {
    final CallerContext caller;

    /** Whether a key without a TTL was written or found since the pass began. */
    volatile boolean needsNextPass = true;

    Target(CallerContext caller) {
      this.caller = caller;
    }
  }

  private final ExtensionContext context;
  private final LongAdder budget = new LongAdder();
  private final LogThrottle warnings = new LogThrottle(MINUTES.toNanos(10));

  /** Changed only under this object's monitor. A timer or a page is pending unless it is empty. */
  private final Map<String, Target> targetsByNamespace = new ConcurrentHashMap<>();

  /** Creates the sweeper of a factory's root scope. */
  public ExpirySweeper(ExtensionContext rootContext) {
    this.context = rootContext;
  }

  /** Call it after {@code caller} has stored a claim. */
  public void recordClaim(Namespace namespace, CallerContext caller) {
    budget.add(BUDGET_PER_CLAIM);
    recordWrite(namespace, caller);
  }

  /** Call it after {@code caller} has stored a key without a TTL. */
  public void recordWrite(Namespace namespace, CallerContext caller) {
    Target target = targetsByNamespace.get(namespace.getEscapedName());
    if (target == null || !target.needsNextPass) {
      addTarget(namespace, caller);
    }
  }

  /** Call it after a failed write. If the server is full, expired keys may be the cause. */
  public void recordFailedWrite(Namespace namespace, CallerContext caller, RedisException failure) {
    boolean serverError = failure.reason() == Reason.SERVER_ERROR;
    if (serverError ? String.valueOf(failure.getMessage()).contains("OOM") : failure.mayHaveRun()) {
      recordWrite(namespace, caller);
    }
  }

  private synchronized void addTarget(Namespace namespace, CallerContext caller) {
    if (targetsByNamespace.isEmpty()) {
      schedulePage(INTERVAL, INITIAL_CURSOR);
    }
    targetsByNamespace.put(namespace.getEscapedName(), new Target(caller));
  }

  private void schedulePage(Duration delay, String cursor) {
    if (delay.isPositive()) {
      budget.add(PAGE_SIZE - Math.max(0, budget.sum() - MAX_BUDGET));
    }
    try {
      context.schedule(delay, () -> sweepPage(cursor));
    } catch (RedisException _) {
      // The factory is closed. The next one that uses the namespace sweeps it.
    }
  }

  private void sweepPage(String cursor) {
    if (budget.sum() <= 0) {
      schedulePage(INTERVAL, cursor);
      return;
    }
    budget.add(-PAGE_SIZE);
    if (cursor.equals(INITIAL_CURSOR)) {
      targetsByNamespace.values().forEach(target -> target.needsNextPass = false);
    }
    var _ =
        executeAsync(
                targetsByNamespace.values().iterator().next(),
                connection ->
                    connection.executeAsync(
                        "SCAN", cursor, "MATCH", KEY_PATTERN, "COUNT", Integer.toString(PAGE_SIZE)))
            .thenApply(reply -> reply.orThrow().asList())
            .thenCompose(page ->
                sweepKeys(page.getLast().asList())
                    .thenRun(() -> continueAt(requireNonNull(page.getFirst().asString()))))
            .exceptionally(thrown -> {
              logFailure(thrown);
              schedulePage(RETRY_DELAY, cursor);
              return null;
            });
  }

  private synchronized void continueAt(String nextCursor) {
    if (!nextCursor.equals(INITIAL_CURSOR)) {
      schedulePage(Duration.ZERO, nextCursor);
      return;
    }
    targetsByNamespace.values().removeIf(target -> !target.needsNextPass);
    if (!targetsByNamespace.isEmpty()) {
      schedulePage(INTERVAL, INITIAL_CURSOR);
    }
  }

  private CompletableFuture<Void> sweepKeys(List<Reply> keys) {
    int batchSize = Math.min(keys.size(), MAX_CALLS_IN_FLIGHT);
    CompletableFuture<Void> batch =
        CompletableFuture.allOf(
            keys.stream()
                .limit(batchSize)
                .map(key -> sweepKey(new String(requireNonNull(key.asBytes()), UTF_8)))
                .toArray(CompletableFuture<?>[]::new));
    return batchSize == keys.size()
        ? batch
        : batch.thenCompose(_ -> sweepKeys(keys.subList(batchSize, keys.size())));
  }

  /** A failure leaves the key for the next pass, so that one key cannot block the others. */
  private CompletableFuture<?> sweepKey(String key) {
    Target target = targetsByNamespace.get(Namespace.parseEscapedName(key));
    if (target == null) {
      return completedFuture(null);
    }
    budget.add(-READ_COST);
    String lastIndex = Integer.toString(ExpiryFormat.MAX_HEADER_BYTES - 1);
    return executeAsync(target, c -> c.executeAsync("GETRANGE", key, "0", lastIndex))
        .thenCompose(header -> deleteIfExpired(target, key, header))
        .exceptionally(thrown -> {
          target.needsNextPass = true;
          logFailure(thrown);
          return null;
        });
  }

  /** This JVM's clock only selects the candidates. The script decides by Redis's clock. */
  private CompletableFuture<Void> deleteIfExpired(Target target, String key, Reply header) {
    OptionalLong expiryMillis =
        ExpiryFormat.parseExpiryMillis(requireNonNull(header.orThrow().asBytes()));
    if (expiryMillis.isEmpty()) {
      return completedFuture(null);
    }
    target.needsNextPass = true;
    if (expiryMillis.getAsLong() >= System.currentTimeMillis()) {
      return completedFuture(null);
    }
    return executeAsync(target, c -> c.async().eval(DELETE_EXPIRED, List.of(key), List.of()))
        .thenAccept(deletedCount -> budget.add(deletedCount.asLong() * 2 * READ_COST));
  }

  private static CompletableFuture<Reply> executeAsync(
      Target target, Function<RedisConnection, CompletableFuture<Reply>> call) {
    try (RedisConnection connection = target.caller.openConnection()) {
      return call.apply(connection);
    } catch (RedisException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** An outage is logged elsewhere and ends by itself, unlike a refusal by an ACL. */
  private void logFailure(Throwable thrown) {
    Failure failure = Failure.of(thrown);
    boolean warn =
        failure.reason() == Reason.SERVER_ERROR && warnings.tryAcquire(System.nanoTime());
    LOG.log(
        warn ? Level.WARNING : Level.DEBUG,
        () ->
            "cannot delete expired locks and claims, which needs SCAN, GETRANGE and EVAL. Without"
                + " SCAN or GETRANGE they get a TTL, so a volatile-* policy can evict them: "
                + failure.message());
  }
}
