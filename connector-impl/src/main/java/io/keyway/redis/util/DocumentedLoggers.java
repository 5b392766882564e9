package io.keyway.redis.util;

/**
 * The loggers that docs/monitoring.md lists. Users' logging configurations contain these names, so
 * they are literals that do not change when a class is renamed or moved.
 */
public final class DocumentedLoggers {
  public static final System.Logger SLOW_CALLS =
      SafeLogger.getLogger("io.keyway.redis.transport.CallTimes");
  public static final System.Logger LONG_LEASES =
      SafeLogger.getLogger("io.keyway.redis.pool.LongLeases");
  public static final System.Logger OUTAGES =
      SafeLogger.getLogger("io.keyway.redis.transport.Outages");

  private DocumentedLoggers() {}
}
