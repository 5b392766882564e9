package io.keyway.redis.benchmarks;

import static io.keyway.redis.benchmarks.Metric.ALLOCATION;
import static io.keyway.redis.benchmarks.Metric.CPU;
import static io.keyway.redis.benchmarks.Metric.P99;
import static io.keyway.redis.benchmarks.clients.ClientVariant.DISTRIBUTABLE;
import static io.keyway.redis.benchmarks.clients.ClientVariant.JEDIS;
import static io.keyway.redis.benchmarks.clients.ClientVariant.KEYWAY_ASYNC;
import static io.keyway.redis.benchmarks.clients.ClientVariant.KEYWAY_JCACHE;
import static io.keyway.redis.benchmarks.clients.ClientVariant.KEYWAY_LEASE;
import static io.keyway.redis.benchmarks.clients.ClientVariant.KEYWAY_RAW;
import static io.keyway.redis.benchmarks.clients.ClientVariant.KEYWAY_REDIS;
import static io.keyway.redis.benchmarks.clients.ClientVariant.LETTUCE;
import static io.keyway.redis.benchmarks.clients.ClientVariant.REDISSON;
import static io.keyway.redis.benchmarks.clients.ClientVariant.REDISSON_JCACHE;
import static io.keyway.redis.benchmarks.clients.ClientVariant.SPRING_SESSION;

import io.keyway.redis.benchmarks.Workload.Block;
import io.keyway.redis.benchmarks.Workload.Get;
import io.keyway.redis.benchmarks.Workload.Limited;
import io.keyway.redis.benchmarks.Workload.Locked;
import io.keyway.redis.benchmarks.Workload.NearHits;
import io.keyway.redis.benchmarks.Workload.OnCommit;
import io.keyway.redis.benchmarks.Workload.Paced;
import io.keyway.redis.benchmarks.Workload.Pipelined;
import io.keyway.redis.benchmarks.Workload.Put;
import io.keyway.redis.benchmarks.Workload.Range;
import io.keyway.redis.benchmarks.Workload.Varied;
import io.keyway.redis.benchmarks.Workload.Watched;
import io.keyway.redis.benchmarks.clients.ClientVariant;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/**
 * Every row. Values have 100 bytes unless a row says otherwise, and its name ends in its threads.
 */
final class Rows {
  private static final int MIB = 1 << 20;
  private static final Get GET = new Get(100);
  private static final Put SET = new Put(100);

  static final List<Row> ALL =
      List.of(
          new Row(
                  "moderate",
                  "GET at about 5,000 calls a second",
                  24,
                  new Paced(Duration.ofNanos(4_800_000), GET))
              .target(CPU, 1, LETTUCE)
              .addVariants(KEYWAY_REDIS, KEYWAY_RAW, KEYWAY_ASYNC),
          new Row("network", "GET with 300 µs added", 64, GET)
              .on(() -> StandaloneDeployment.withLatency(Duration.ofNanos(300_000)))
              .requireThroughputRatio(1.7)
              .target(CPU, 0.6, null),
          new Row("first-call", "The first GET of a new JVM", 1, GET).inNewJvm(),
          new Row("varied", "GET and SET of 0 to 600 bytes", 64, new Varied(600))
              .requireThroughputRatio(2.5),
          new Row("get", "GET", 1, GET)
              .requireThroughputRatio(0.95)
              .addVariants(KEYWAY_REDIS, KEYWAY_RAW, KEYWAY_ASYNC, KEYWAY_LEASE),
          new Row("get", "GET", 8, GET).requireThroughputRatio(1.2),
          new Row("get", "GET", 64, GET)
              .requireThroughputRatio(2)
              .target(P99, 1, null)
              .target(ALLOCATION, 0.5, LETTUCE)
              .addVariants(KEYWAY_REDIS, KEYWAY_RAW, KEYWAY_ASYNC, KEYWAY_LEASE),
          new Row("get", "GET", 256, GET),
          new Row("get", "GET", 1024, GET).requireThroughputRatio(2),
          new Row("virtual", "GET", 64, GET).onVirtualThreads(),
          new Row("virtual", "GET", 1024, GET).onVirtualThreads(),
          new Row("set", "SET", 1, SET).requireThroughputRatio(0.9),
          new Row("set", "SET", 8, SET).requireThroughputRatio(1.2),
          new Row("set", "SET", 64, SET).requireThroughputRatio(2).target(P99, 1, null),
          new Row("busy", "GET with every core busy", 16, GET)
              .withBusyCores()
              .requireThroughputRatio(1),
          new Row("busy", "GET with every core busy", 64, GET)
              .withBusyCores()
              .requireThroughputRatio(1),
          new Row("distant", "GET with 1 ms added", 64, GET)
              .on(() -> StandaloneDeployment.withLatency(Duration.ofMillis(1)))
              .requireThroughputRatio(1),
          new Row("tls", "GET over TLS", 64, GET)
              .on(StandaloneDeployment::tls)
              .requireThroughputRatio(2),
          new Row("pipeline", "Pipelines of 100 GETs", 4, new Pipelined(100, GET))
              .requireThroughputRatio(1),
          new Row("async-pipeline", "100 asynchronous GETs at a time", 4, new Pipelined(100, GET))
              .measuring(KEYWAY_ASYNC)
              .requireThroughputRatio(0.8),
          new Row("multi", "MULTI..EXEC of 5", 64, new Block(5)).requireThroughputRatio(2),
          new Row("watch", "WATCH, read, EXEC", 8, new Watched()).requireThroughputRatio(0.7),
          new Row("lock", "Lock and release", 64, new Locked())
              .against(REDISSON)
              .requireThroughputRatio(2),
          new Row("limiter-bucket", "Token bucket", 64, new Limited(true))
              .against(REDISSON)
              .requireThroughputRatio(2),
          new Row("limiter-window", "Sliding window", 64, new Limited(false))
              .against(REDISSON)
              .requireThroughputRatio(2),
          new Row("cache", "Cache.get hits", 32, new CacheHits(100))
              .against(JEDIS)
              .requireThroughputRatio(2),
          new Row("cache-large", "Cache.get hits of 10 KiB", 32, new CacheHits(10 << 10))
              .against(JEDIS)
              .requireThroughputRatio(2),
          new Row("near", "Near-cache hits", 1, new NearHits(GET))
              .against(JEDIS)
              .requireThroughputRatio(2),
          new Row("near", "Near-cache hits", 64, new NearHits(GET))
              .against(JEDIS)
              .requireThroughputRatio(2),
          compareJCache("get", JCacheWorkload.Method.GET, 100),
          compareJCache("get", JCacheWorkload.Method.GET, 20_000),
          compareJCache("put", JCacheWorkload.Method.PUT, 100),
          compareJCache("put", JCacheWorkload.Method.PUT, 20_000),
          compareJCache("all", JCacheWorkload.Method.GET_ALL, 100),
          compareJCache("all", JCacheWorkload.Method.GET_ALL, 20_000),
          new Row("jpa-find", "EntityManager.find hits", 32, new FindWorkload(100))
              .measuring(ClientVariant.KEYWAY_JPA)
              .against(ClientVariant.REDISSON_JPA)
              .requireThroughputRatio(2),
          new Row("large-get", "GET of 1 MiB", 4, new Get(MIB)).requireThroughputRatio(0.9),
          new Row("large-set", "SET of 1 MiB", 4, new Put(MIB)).requireThroughputRatio(0.9),
          new Row("large-list", "LRANGE of 10,000", 4, new Range(10_000, 100))
              .requireThroughputRatio(0.9),
          new Row("odd-get", "GET of 70,001 bytes", 5, new Get(70_001)),
          new Row("odd-set", "SET of 3,001 bytes", 23, new Put(3_001)),
          new Row(
              "odd-pipeline",
              "Pipelines of 1,237 GETs of 7 bytes",
              3,
              new Pipelined(1_237, new Get(7))),
          // CPU and heap for each GET stay the same in both if a pipeline's cost is linear.
          withFragmentedReplies(10_000),
          withFragmentedReplies(100_000),
          new Row("mixed-write", "GET beside 10 MiB writes", 8, GET)
              .withBackgroundWorkload(new Put(10 * MIB))
              .target(P99, 2, JEDIS),
          new Row("mixed-pipeline", "GET beside pipelines of 100,000", 8, GET)
              .withBackgroundWorkload(new Pipelined(100_000, GET))
              .target(P99, 2, JEDIS),
          new Row("mixed-read", "GET beside 10 MiB reads", 8, GET)
              .withBackgroundWorkload(new Get(10 * MIB)),
          new Row("cluster-get", "GET on a cluster", 1, GET).on(ClusterDeployment::start),
          new Row("cluster-get", "GET on a cluster", 64, GET)
              .on(ClusterDeployment::start)
              .requireThroughputRatio(2),
          new Row(
                  "cluster-pipeline",
                  "Pipelines of 100 GETs across slots",
                  4,
                  new Pipelined(100, GET))
              .on(ClusterDeployment::start)
              .requireThroughputRatio(1),
          new Row("wildfly-get", "GET", 1, GET)
              .inWildFly()
              .addVariants(KEYWAY_REDIS, KEYWAY_RAW, KEYWAY_ASYNC, KEYWAY_LEASE),
          new Row("wildfly-get", "GET", 64, GET)
              .inWildFly()
              .requireThroughputRatio(2)
              .addVariants(KEYWAY_REDIS, KEYWAY_RAW, KEYWAY_ASYNC, KEYWAY_LEASE),
          new Row("wildfly-set", "SET", 64, SET).inWildFly().requireThroughputRatio(2),
          new Row("wildfly-pipeline", "Pipelines of 100 GETs", 4, new Pipelined(100, GET))
              .inWildFly()
              .addVariants(KEYWAY_ASYNC),
          new Row("wildfly-multi", "MULTI..EXEC of 5", 64, new Block(5)).inWildFly(),
          backlog("stream", "one listener", 1, false),
          backlog("stream-shared", "eight listeners", 8, false),
          backlog("typed", "one listener", 1, true),
          backlog("typed-shared", "eight listeners", 8, true),
          new Row(
                  "stream-idle",
                  "From XADD to the listener of an idle stream",
                  1,
                  new Delivery.SingleEntry())
              .againstSpring()
              .requireAtMost(P99, 5_000),
          createSessionRow("read", 1),
          createSessionRow("write", 1),
          createSessionRow("read", 100),
          createSessionRow("write", 100),
          onCommit("none", "after the commit").requireThroughputRatio(1 / 1.3),
          onCommit("local", "as a local transaction").requireThroughputRatio(1 / 1.3),
          onCommit("xa", "with XA in two phases").requireThroughputRatio(1 / 8.0));

  private Rows() {}

  private static Row backlog(String name, String description, int listeners, boolean typed) {
    String work =
        (typed ? "Typed delivery of JSON to " : "Stream delivery to ")
            + description
            + " with acknowledgement";
    return new Row(name, work, 1, new Delivery.Backlog(2_000, listeners, typed))
        .againstSpring()
        .requireThroughputRatio(2);
  }

  private static Row compareJCache(String name, JCacheWorkload.Method method, int bytes) {
    String work = String.format(Locale.ROOT, "JCache %s, values of %,d bytes", method, bytes);
    return new Row("jcache-" + name + "-" + bytes, work, 32, new JCacheWorkload(method, bytes))
        .measuring(KEYWAY_JCACHE)
        .against(REDISSON_JCACHE)
        .requireThroughputRatio(2);
  }

  private static Row createSessionRow(String access, int kibibytes) {
    String work = "Request to " + access + " a session of " + kibibytes + " KiB on two nodes";
    var requests = new SessionRequests(kibibytes << 10, access.equals("write"));
    return new Row("session-" + access + "-" + kibibytes + "k", work, 32, requests)
        .onTwoNodes()
        .target(Metric.THROUGHPUT, 1.5, DISTRIBUTABLE)
        .target(Metric.THROUGHPUT, 2, SPRING_SESSION);
  }

  private static Row onCommit(String level, String how) {
    return new Row("commit-" + level, "onCommit() of 5 " + how, 64, new OnCommit(5)).atLevel(level);
  }

  private static Row withFragmentedReplies(int commands) {
    String work = String.format(Locale.ROOT, "Pipelines of %,d in small pieces", commands);
    return new Row("pieces-" + commands, work, 1, new Pipelined(commands, new Get(7)))
        .on(StandaloneDeployment::withFragmentedReplies)
        .against(JEDIS);
  }

  static Row named(String name) {
    return ALL.stream().filter(row -> row.name.equals(name)).findFirst().orElseThrow();
  }
}
