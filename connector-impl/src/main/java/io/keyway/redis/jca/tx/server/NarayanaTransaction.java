package io.keyway.redis.jca.tx.server;

import io.keyway.redis.RedisException;
import io.keyway.redis.spi.TransactionListener.Outcome;
import io.keyway.redis.util.LogThrottle;
import io.keyway.redis.util.SafeLogger;
import jakarta.transaction.Status;
import java.lang.System.Logger.Level;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a transaction's outcome from Narayana, WildFly's transaction manager. The standard status
 * is not enough: it is {@code STATUS_COMMITTED} after a heuristic hazard or mix, and {@code
 * STATUS_ROLLEDBACK} after a non-XA commit whose reply was lost.
 *
 * <p>Narayana's classes are not visible to the adapter, so they are reached by reflection, through
 * the class loader of the transaction's key.
 */
public final class NarayanaTransaction {
  private static final System.Logger LOG =
      SafeLogger.getLogger(NarayanaTransaction.class.getName());
  private static final LogThrottle LOG_THROTTLE = new LogThrottle(TimeUnit.HOURS.toNanos(1));
  private static final String UID_CLASS = "com.arjuna.ats.arjuna.common.Uid";
  private static final String COORDINATOR_PACKAGE = "com.arjuna.ats.arjuna.coordinator.";
  private static final int MAX_CAUSE_DEPTH = 16;

  /** {@code TwoPhaseOutcome.HEURISTIC_MIXED} and {@code HEURISTIC_HAZARD}. */
  private static final Set<Integer> UNKNOWN_DECISIONS = Set.of(5, 6);

  /** The methods of {@code XAResourceRecord} that never ask a resource to commit. */
  private static final Set<String> NON_COMMITTING_METHODS =
      Set.of("topLevelPrepare", "topLevelAbort");

  private record Accessors(
      Object actionManager, Method getAction, Method getDecision, Method getFailures) {
    static Accessors load(Class<?> uidClass) throws ReflectiveOperationException {
      ClassLoader loader = uidClass.getClassLoader();
      Class<?> manager = Class.forName(COORDINATOR_PACKAGE + "ActionManager", true, loader);
      Class<?> action = Class.forName(COORDINATOR_PACKAGE + "BasicAction", true, loader);
      Method getDecision = action.getDeclaredMethod("getHeuristicDecision");
      getDecision.setAccessible(true);
      return new Accessors(
          manager.getMethod("manager").invoke(null),
          manager.getMethod("get", uidClass),
          getDecision,
          action.getMethod("getDeferredThrowables"));
    }
  }

  /** Not a ClassValue, whose entry on Narayana's class would retain the adapter's class loader. */
  private static volatile @Nullable Accessors cachedAccessors;

  private final Accessors accessors;
  private final Object action;

  private NarayanaTransaction(Accessors accessors, Object action) {
    this.accessors = accessors;
    this.action = action;
  }

  /** Returns the active transaction with this key, or null under another transaction manager. */
  public static @Nullable NarayanaTransaction find(@Nullable Object transactionKey) {
    if (transactionKey == null || !transactionKey.getClass().getName().equals(UID_CLASS)) {
      return null;
    }
    try {
      Accessors accessors = cachedAccessors;
      if (accessors == null) {
        accessors = Accessors.load(transactionKey.getClass());
        cachedAccessors = accessors;
      }
      Object action = accessors.getAction().invoke(accessors.actionManager(), transactionKey);
      return action == null ? null : new NarayanaTransaction(accessors, action);
    } catch (ReflectiveOperationException | RuntimeException e) {
      logIncompatibility(e);
      return null;
    }
  }

  /** Returns the outcome of the completed transaction, whose standard status is {@code status}. */
  public Outcome resolveOutcome(int status) {
    try {
      if (UNKNOWN_DECISIONS.contains((Integer) accessors.getDecision().invoke(action))) {
        return Outcome.UNKNOWN;
      } else if (status == Status.STATUS_COMMITTED) {
        return Outcome.COMMITTED;
      }
      List<?> resourceFailures = (List<?>) accessors.getFailures().invoke(action);
      return status == Status.STATUS_ROLLEDBACK
              && resourceFailures.stream().allMatch(failure -> excludesCommit((Throwable) failure))
          ? Outcome.ROLLED_BACK
          : Outcome.UNKNOWN;
    } catch (ReflectiveOperationException e) {
      logIncompatibility(e);
      return Outcome.UNKNOWN;
    }
  }

  /**
   * Returns whether the resource that threw {@code failure} certainly did not commit. Its XA error
   * code proves nothing: the wrapper of a non-XA resource reports every failure as a rollback.
   */
  private static boolean excludesCommit(Throwable failure) {
    return Arrays.stream(failure.getStackTrace()).anyMatch(NarayanaTransaction::isPrepareOrAbort)
        || Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
            .limit(MAX_CAUSE_DEPTH)
            .anyMatch(NarayanaTransaction::isRejectedCommit);
  }

  /** Narayana keeps the exceptions of all phases in one list, so only the stack has the phase. */
  private static boolean isPrepareOrAbort(StackTraceElement frame) {
    return frame.getClassName().endsWith(".arjunacore.XAResourceRecord")
        && NON_COMMITTING_METHODS.contains(frame.getMethodName());
  }

  /** SQLSTATE class 23 is a constraint violation and 40 a rollback, but 40003 is "unknown". */
  private static boolean isRejectedCommit(Throwable cause) {
    return switch (cause) {
      case RedisException e -> !e.mayHaveRun();
      case SQLException e -> String.valueOf(e.getSQLState()).matches("(?!40003)(23|40)...");
      default -> false;
    };
  }

  private static void logIncompatibility(Exception cause) {
    if (LOG_THROTTLE.tryAcquire(System.nanoTime())) {
      LOG.log(Level.WARNING, "cannot read heuristic outcomes from this version of Narayana", cause);
    }
  }
}
