package io.keyway.redis.benchmarks;

import io.keyway.redis.benchmarks.clients.ClientVariant;
import java.io.Serializable;
import java.net.URI;
import java.time.Duration;
import java.util.Map;

/** One timed run of a row by one client. */
record Trial(String row, ClientVariant variant, URI url, Duration warmUp, Duration length)
    implements Serializable {
  /** The result of a trial. */
  sealed interface Outcome extends Serializable {}

  /** The figures, and how many operations succeeded in all, warm-up included. */
  record Measured(Map<Metric, Double> measurements, long operations) implements Outcome {}

  /** The client cannot do this work. */
  record Skipped() implements Outcome {}

  /** The client threw, hung or gave a wrong reply. */
  record Failed(String reason) implements Outcome {}
}
