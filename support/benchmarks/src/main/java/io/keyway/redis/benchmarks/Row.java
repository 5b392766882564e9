package io.keyway.redis.benchmarks;

import io.keyway.redis.benchmarks.clients.ClientVariant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One comparison: the work, the conditions, who takes part and what Keyway must reach. */
final class Row {
  private static final List<ClientVariant> SPRING =
      List.of(ClientVariant.SPRING_LETTUCE, ClientVariant.SPRING_JEDIS);

  private static final List<ClientVariant> SESSION_PEERS =
      List.of(
          ClientVariant.SPRING_SESSION,
          ClientVariant.DISTRIBUTABLE,
          ClientVariant.DISTRIBUTABLE_ATTRIBUTES);

  final String name;
  final String work;
  final int threads;
  final Workload workload;
  final Set<ClientVariant> variants = EnumSet.allOf(ClientVariant.class);
  final List<Target> targets = new ArrayList<>();
  Supplier<Deployment> deployment = StandaloneDeployment::plain;

  /** The interface of Keyway that the targets apply to. */
  ClientVariant subject = ClientVariant.KEYWAY;

  boolean newJvm;
  boolean busyCores;
  boolean virtualThreads;
  boolean inWildFly;
  boolean onTwoNodes;
  String transactionLevel = "none";

  /** What one further thread does all the while, on the same client. */
  @Nullable Workload backgroundWorkload;

  Row(String name, String work, int threads, Workload workload) {
    this.name = name + "-" + threads;
    this.work = work;
    this.threads = threads;
    this.workload = workload;
    variants.removeIf(variant -> !variant.isPeer() && variant != ClientVariant.KEYWAY);
    variants.remove(ClientVariant.PLAIN_BLOCK);
    variants.remove(ClientVariant.REDISSON_JCACHE);
    variants.removeAll(SPRING);
    variants.remove(ClientVariant.REDISSON_JPA);
    variants.removeAll(SESSION_PEERS);
  }

  Row requireThroughputRatio(double ratio) {
    return target(Metric.THROUGHPUT, ratio, null);
  }

  Row target(Metric metric, double ratio, @Nullable ClientVariant against) {
    targets.add(new Target(metric, ratio, against));
    return this;
  }

  /** Sets an upper bound for Keyway's own value, whatever the peers reach. */
  Row requireAtMost(Metric metric, double limit) {
    targets.add(new Target(metric, limit, null, true));
    return this;
  }

  Row addVariants(ClientVariant... additional) {
    Collections.addAll(variants, additional);
    return this;
  }

  Row against(ClientVariant... peers) {
    variants.removeIf(ClientVariant::isPeer);
    return addVariants(peers);
  }

  Row on(Supplier<Deployment> servers) {
    deployment = servers;
    return this;
  }

  Row measuring(ClientVariant keywayVariant) {
    variants.remove(subject);
    subject = keywayVariant;
    return addVariants(subject);
  }

  /** Starts a JVM for each trial, and times the client's creation and first call. */
  Row inNewJvm() {
    newJvm = true;
    return this;
  }

  /** Returns the figure to compare in a row without targets. */
  Metric getMainMetric() {
    return newJvm ? Metric.FIRST_CALL : backgroundWorkload == null ? Metric.THROUGHPUT : Metric.P99;
  }

  Row withBusyCores() {
    busyCores = true;
    return this;
  }

  Row onVirtualThreads() {
    virtualThreads = true;
    return this;
  }

  /** Makes each call through a stateless bean. Jedis and Lettuce are the peers. */
  Row inWildFly() {
    inWildFly = true;
    return against(ClientVariant.JEDIS, ClientVariant.LETTUCE, ClientVariant.LETTUCE_POOLED);
  }

  /** Gives Keyway's factory this level. The baseline is a plain block at the default level. */
  Row atLevel(String level) {
    transactionLevel = level;
    return inWildFly().against(ClientVariant.PLAIN_BLOCK);
  }

  /** Keyway delivers to a message-driven bean, and Spring Data Redis runs in a WildFly too. */
  Row againstSpring() {
    return inWildFly().against(SPRING.toArray(ClientVariant[]::new));
  }

  /**
   * Adds a background workload. The baseline is then pooled Jedis, where it has a socket to itself.
   */
  Row withBackgroundWorkload(Workload large) {
    backgroundWorkload = large;
    return against(ClientVariant.JEDIS);
  }

  /** Sends HTTP requests to two WildFly nodes in turn. The peers are other session libraries. */
  Row onTwoNodes() {
    onTwoNodes = true;
    return inWildFly().against(SESSION_PEERS.toArray(ClientVariant[]::new));
  }

  String title() {
    return work
        + (inWildFly ? " in WildFly" : "")
        + ", "
        + threads
        + (virtualThreads ? " virtual" : "")
        + (threads == 1 ? " thread" : " threads");
  }
}
