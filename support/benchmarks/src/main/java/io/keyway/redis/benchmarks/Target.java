package io.keyway.redis.benchmarks;

import io.keyway.redis.benchmarks.clients.ClientVariant;
import org.jspecify.annotations.Nullable;

/**
 * The ratio that Keyway's figure must reach against the peer that is best at that figure.
 *
 * @param metric the figure
 * @param ratio a lower bound where higher is better, and otherwise an upper bound
 * @param against a peer to compare with, in the best of its set-ups, or null for all peers
 * @param absolute whether {@code ratio} is Keyway's figure itself, in the metric's unit
 */
record Target(Metric metric, double ratio, @Nullable ClientVariant against, boolean absolute) {
  Target(Metric metric, double ratio, @Nullable ClientVariant against) {
    this(metric, ratio, against, false);
  }

  boolean compares(ClientVariant variant) {
    return against == null ? variant.isPeer() : against.library().equals(variant.library());
  }

  boolean isMetBy(double actual) {
    return metric.higherIsBetter() ? actual >= ratio : actual <= ratio;
  }
}
