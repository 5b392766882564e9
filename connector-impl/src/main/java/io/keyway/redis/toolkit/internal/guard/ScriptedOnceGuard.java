package io.keyway.redis.toolkit.internal.guard;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.toolkit.OnceGuard;
import io.keyway.redis.toolkit.internal.expiry.ExpirySweeper;
import io.keyway.redis.toolkit.internal.keys.Namespace;
import io.keyway.redis.toolkit.internal.keys.RangeChecks;
import java.time.Duration;
import java.util.Optional;

/** The once-only guard: one key for each id, which the first submission sets. */
public final class ScriptedOnceGuard implements OnceGuard {
  private final ExtensionContext context;
  private final ExpirySweeper sweeper;
  private final Namespace namespace;
  private final String prefix;
  private final long retentionMillis;

  public ScriptedOnceGuard(
      ExtensionContext context,
      ExpirySweeper sweeper,
      Namespace namespace,
      String name,
      Duration retention) {
    this.context = context;
    this.sweeper = sweeper;
    this.namespace = namespace;
    this.prefix = namespace.buildPrefix("once", name);
    this.retentionMillis = RangeChecks.checkDuration("retention", retention, 1).toMillis();
  }

  @Override
  public Claim claim(String id) {
    String key = Namespace.buildMemberKey(prefix, requireNonNull(id, "id"));
    CallerContext caller = context.resolveCaller();
    caller.checkEvictionPolicy(key);
    ClaimScripts scripts = new ClaimScripts(key);
    try (RedisConnection connection = caller.openConnection()) {
      try {
        String storedValue = scripts.claim(connection, retentionMillis);
        if (storedValue != null) {
          sweeper.recordWrite(namespace, caller);
          return new DuplicateClaim(storedValue);
        }
        sweeper.recordClaim(namespace, caller);
        return new FirstClaim(caller, scripts);
      } catch (RedisException e) {
        sweeper.recordFailedWrite(namespace, caller, e);
        if (e.mayHaveRun()) {
          // The caller will not do the work, so a stored claim would block its retry.
          scripts.finishAsync(connection, null);
        }
        throw e;
      }
    }
  }

  private static final class DuplicateClaim implements Claim {
    private final String storedValue;

    DuplicateClaim(String storedValue) {
      this.storedValue = storedValue;
    }

    @Override
    public boolean isFirst() {
      return false;
    }

    @Override
    public Optional<String> earlierResult() {
      return ClaimScripts.parseResult(storedValue);
    }

    @Override
    public boolean complete(String result) {
      throw createNotFirstException();
    }

    @Override
    public boolean release() {
      throw createNotFirstException();
    }

    @Override
    public void releaseOnRollback() {
      throw createNotFirstException();
    }

    private static IllegalStateException createNotFirstException() {
      return new IllegalStateException("another submission has claimed this id. Check isFirst().");
    }
  }
}
