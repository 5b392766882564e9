package io.keyway.redis.benchmarks;

import java.time.Duration;

/** Where one client variant's trials run. */
interface Runner extends AutoCloseable {
  /** How long a trial may overrun before it counts as hung. */
  Duration OVERRUN_TIMEOUT = Duration.ofSeconds(60);

  /** Whether the next trial is the first in its JVM, and so runs code that is not yet compiled. */
  boolean isCold();

  /** How many times the usual warm-up a cold JVM needs. */
  int coldWarmUpFactor();

  Trial.Outcome run(Trial trial);

  @Override
  void close();
}
