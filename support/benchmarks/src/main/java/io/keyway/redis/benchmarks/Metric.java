package io.keyway.redis.benchmarks;

import java.util.Locale;

/** What a trial measures. Latency is that of one call, so of a whole pipeline. */
enum Metric {
  THROUGHPUT("ops/s"),
  P50("p50 us"),
  P99("p99 us"),
  CPU("CPU us/op"),
  FIRST_CALL("first call ms"),
  ALLOCATION("heap B/op"),
  LIVE_HEAP("live heap KiB"),
  SOCKETS("sockets"),
  BACKGROUND_THROUGHPUT("large calls/s");

  private final String heading;

  Metric(String heading) {
    this.heading = heading;
  }

  String heading() {
    return heading;
  }

  boolean higherIsBetter() {
    return this == THROUGHPUT || this == BACKGROUND_THROUGHPUT;
  }

  String format(double value) {
    return String.format(Locale.ROOT, value < 100 && this != SOCKETS ? "%.1f" : "%,.0f", value);
  }
}
