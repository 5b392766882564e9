package io.keyway.redis.jca.tx.server;

import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.SafeLogger;
import java.lang.StackWalker.StackFrame;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * Observes a transaction manager while it recovers one transaction, to tell when the other
 * resources have committed. XA has no callback for that. The stack of the recovering thread shows
 * when each resource has been asked, and Narayana deletes its log once each has confirmed.
 */
public final class TransactionRecovery {
  private static final System.Logger LOG =
      SafeLogger.getLogger(TransactionRecovery.class.getName());

  /** The classes that run a recovery pass in Narayana, and in GlassFish, Payara and Liberty. */
  private static final Pattern PASS_CLASS =
      Pattern.compile(".*[.$](AtomicActionRecoveryModule|(Delegated)?RecoveryManager)");

  private static final String NARAYANA_PACKAGE = "com.arjuna.ats.arjuna.";
  private static final String LOG_TYPE =
      "/StateManager/BasicAction/TwoPhaseCoordinator/AtomicAction";

  /** {@code StateStatus.OS_UNKNOWN}. */
  private static final Integer NO_LOG = -1;

  /** The time for the other resources if Narayana commits outside a recovery pass. */
  private static final Duration UNOBSERVED_DELAY = Duration.ofSeconds(5);

  // Bounds for a resource that never recovers.
  private static final Duration MAX_PASS_TIME = Duration.ofMinutes(10);
  private static final int MAX_FURTHER_SCANS = 3;

  /** The progress of the transaction's other resources. */
  public enum Progress {
    PENDING,
    COMPLETE,
    TIMED_OUT
  }

  private final Xid xid;
  private final Thread thread = Thread.currentThread();
  private final @Nullable Class<?> passClass;
  private final Deadline deadline;
  private final AtomicLong scanCount;
  private final long lastAwaitedScan;

  private TransactionRecovery(Xid xid, @Nullable Class<?> passClass, AtomicLong scanCount) {
    this.xid = xid;
    this.passClass = passClass;
    this.deadline = Deadline.after(passClass == null ? UNOBSERVED_DELAY : MAX_PASS_TIME);
    this.scanCount = scanCount;
    this.lastAwaitedScan = scanCount.get() + MAX_FURTHER_SCANS;
  }

  /**
   * Returns the recovery in which this thread commits {@code xid}, or null if none is recognized.
   *
   * @param scanCount counts the factory's recovery scans that are not nested in a pass
   */
  public static @Nullable TransactionRecovery findCurrent(Xid xid, AtomicLong scanCount) {
    Class<?> passClass = findPassClass();
    return passClass != null || NarayanaXids.hasNarayanaFormat(xid)
        ? new TransactionRecovery(xid, passClass, scanCount)
        : null;
  }

  /** Returns whether this thread is in a pass that recovers logged transactions. */
  public static boolean isInPass() {
    return findPassClass() != null;
  }

  /**
   * Returns whether Narayana scans on this thread for a branch that its log lists. It does so
   * before it takes a branch that its periodic scan omitted as committed.
   */
  public static boolean isSearchingForLoggedBranch() {
    return StackWalker.getInstance()
        .walk(frames ->
            frames.anyMatch(frame ->
                frame.getClassName().endsWith("XARecoveryModule")
                    && frame.getMethodName().equals("getNewXAResource")));
  }

  private static @Nullable Class<?> findPassClass() {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(frames -> frames.filter(frame -> isPassClass(frame.getClassName())).findFirst())
        .map(StackFrame::getDeclaringClass)
        .orElse(null);
  }

  private static boolean isPassClass(String className) {
    return PASS_CLASS.matcher(className).matches();
  }

  public Progress checkProgress() {
    boolean expired = deadline.remainingNanos() <= 0;
    if (passClass == null) {
      return expired ? Progress.COMPLETE : Progress.PENDING;
    } else if (Stream.of(thread.getStackTrace())
        .anyMatch(frame -> isPassClass(frame.getClassName()))) {
      return expired ? Progress.TIMED_OUT : Progress.PENDING;
    } else if (passClass.getName().startsWith("com.arjuna.")
        && hasNarayanaLog(passClass.getClassLoader())) {
      return scanCount.get() >= lastAwaitedScan ? Progress.TIMED_OUT : Progress.PENDING;
    }
    return Progress.COMPLETE;
  }

  private boolean hasNarayanaLog(ClassLoader loader) {
    try {
      Class<?> uidClass = loader.loadClass(NARAYANA_PACKAGE + "common.Uid");
      Object uid =
          uidClass.getConstructor(byte[].class).newInstance((Object) xid.getGlobalTransactionId());
      Object store =
          loader
              .loadClass(NARAYANA_PACKAGE + "objectstore.StoreManager")
              .getMethod("getRecoveryStore")
              .invoke(null);
      return !NO_LOG.equals(
          loader
              .loadClass(NARAYANA_PACKAGE + "objectstore.RecoveryStore")
              .getMethod("currentState", uidClass, String.class)
              .invoke(store, uid, LOG_TYPE));
    } catch (ReflectiveOperationException | RuntimeException e) {
      LOG.log(Level.WARNING, "cannot read Narayana's log of XA branch " + xid, e);
      return false;
    }
  }
}
