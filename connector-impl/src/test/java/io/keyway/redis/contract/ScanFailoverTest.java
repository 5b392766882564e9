package io.keyway.redis.contract;

import static io.keyway.redis.Polling.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Pending;
import io.keyway.redis.Pipeline;
import io.keyway.redis.Polling;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Reply;
import io.keyway.redis.Transaction;
import io.keyway.redis.commands.KeyValue;
import io.keyway.redis.commands.ScanOptions;
import io.keyway.redis.commands.ScanPage;
import io.keyway.redis.commands.Scored;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.SentinelGroup;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A scan returns every element, although another server process answers its later pages. */
class ScanFailoverTest extends ContractTestBase {
  private static final List<String> ELEMENTS =
      IntStream.range(0, 1000).mapToObj(i -> "{tag}" + i).toList();
  private static final ScanOptions OPTIONS = ScanOptions.matching("{tag}*").count(20);

  private static void populate(RedisClient client) {
    try (RedisConnection connection = client.getConnection();
        Pipeline pipeline = connection.pipeline()) {
      for (String element : ELEMENTS) {
        pipeline.set(element, "value");
        pipeline.hset("hash{tag}", element, "value");
        pipeline.sadd("set{tag}", element);
        pipeline.execute("ZADD", "zset{tag}", "1", element);
      }
    }
  }

  /** Runs {@code failover} when each scan has returned half of its elements. */
  private static void assertCompleteAcross(List<Iterable<String>> scans, Runnable failover) {
    Map<Iterator<String>, Set<String>> results = new LinkedHashMap<>();
    scans.forEach(scan -> results.put(scan.iterator(), new HashSet<>()));
    results.forEach((iterator, found) -> {
      while (found.size() < ELEMENTS.size() / 2) {
        found.add(iterator.next());
      }
    });

    failover.run();

    results.forEach((iterator, found) -> iterator.forEachRemaining(found::add));
    assertThat(results.values()).map(Set::size).containsOnly(ELEMENTS.size());
  }

  private static List<Iterable<String>> createIterators(Redis redis) {
    return List.of(
        redis.scan(OPTIONS),
        redis.sscan("set{tag}", OPTIONS),
        mapLazily(redis.hscan("hash{tag}", OPTIONS), KeyValue::key),
        mapLazily(redis.zscan("zset{tag}", OPTIONS), Scored::member));
  }

  private static <T> Iterable<String> mapLazily(Iterable<T> scan, Function<T, String> mapper) {
    return () -> StreamSupport.stream(scan.spliterator(), false).map(mapper).iterator();
  }

  private static Iterable<String> iteratePages(Function<String, ScanPage<String>> fetchPage) {
    return () ->
        Stream.iterate(
                Optional.of(fetchPage.apply(ScanPage.START)),
                Optional::isPresent,
                page -> page.filter(p -> !p.isLast()).map(p -> fetchPage.apply(p.cursor())))
            .flatMap(page -> page.orElseThrow().elements().stream())
            .iterator();
  }

  /** Returns the scans of each other way to send a command. */
  private static List<Iterable<String>> createPagedScans(RedisClient client) {
    return List.of(
        iteratePages(cursor -> client.redis().async().scanPage(cursor, OPTIONS).join()),
        iteratePages(cursor -> {
          Pipeline pipeline = client.getConnection().pipeline();
          IntStream.range(0, 600).forEach(_ -> pipeline.exists("key")); // Fills the first chunk.
          Pending<ScanPage<String>> page = pipeline.scanPage(cursor, OPTIONS);
          pipeline.sync();
          return page.get();
        }),
        iteratePages(cursor -> {
          try (RedisConnection connection = client.getConnection()) {
            Transaction transaction = connection.multi();
            transaction.get("key");
            Pending<ScanPage<String>> page = transaction.sscanPage("set{tag}", cursor, OPTIONS);
            transaction.exec();
            return page.get();
          }
        }),
        iteratePages(cursor -> {
          try (RedisConnection connection = client.lease()) {
            return parsePage(connection.execute("sscan", "set{tag}", cursor));
          }
        }));
  }

  /** Reads the cursor as a number, as raw callers do. */
  private static ScanPage<String> parsePage(Reply page) {
    return new ScanPage<>(
        Long.toString(page.asList().getFirst().asLong()),
        page.asList().getLast().asList().stream().map(Reply::asString).toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"protocol=resp2", "protocol=resp3"})
  void scansRestartWhenAnotherProcessTakesTheAddress(String protocol) {
    RedisClient client = createClientFor(server.url(), protocol);
    populate(client);

    assertCompleteAcross(
        Stream.concat(createIterators(client.redis()).stream(), createPagedScans(client).stream())
            .toList(),
        () -> {
          server.restart();
          waitUntil(() -> client.diagnostics().idle() == 0);
          populate(createClientFor(server.url()));
        });
  }

  @Test
  void aCursorContinuesOnAnotherClientOfTheSameServer() {
    List<RedisClient> clients = List.of(client(), createClientFor(server.url(), "protocol=resp2"));
    populate(clients.getFirst());
    AtomicInteger pageCount = new AtomicInteger();

    assertThat(
            iteratePages(cursor ->
                clients
                    .get(pageCount.getAndIncrement() % 2)
                    .redis()
                    .sscanPage("set{tag}", cursor, OPTIONS)))
        .hasSameElementsAs(ELEMENTS);
    assertThat(pageCount).hasValueLessThan(100);
  }

  @Test
  void aCursorContinuesInsideARawTransaction() {
    RedisClient client = client();
    populate(client);
    RedisConnection connection = client.lease();

    assertThat(
            iteratePages(cursor -> {
              if (cursor.equals(ScanPage.START)) {
                return client.redis().sscanPage("set{tag}", cursor, OPTIONS);
              }
              connection.execute("MULTI");
              connection.execute("SSCAN", "set{tag}", cursor);
              List<Reply> results = connection.execute("EXEC").asList();
              assertThat(results).hasSize(1);
              return parsePage(results.getFirst());
            }))
        .hasSameElementsAs(ELEMENTS);
  }

  @Test
  @Tag("crashes")
  void scansRestartAfterASentinelFailoverEvenWithoutInfo() {
    SentinelGroup group = closeAfter(SentinelGroup.start());
    for (RedisServer each : group.servers()) {
      each.call("ACL", "SETUSER", "ann", "on", ">pw", "~*", "+@all", "-info");
    }
    RedisClient client = createClientFor(group.url());
    RedisClient withoutInfo = createClientFor(group.url(), "username=ann", "password=pw");
    populate(client);
    group.replicas().forEach(replica -> awaitReplicated(group.primary(), replica));
    List<Iterable<String>> scans = new ArrayList<>(createIterators(client.redis()));
    scans.addAll(createIterators(withoutInfo.redis()));

    assertCompleteAcross(
        scans,
        () -> {
          group.failOver().call("SET", "marker", "promoted");
          for (RedisClient each : List.of(client, withoutInfo)) {
            Polling.await().ignoreExceptions().until(() -> each.redis().get("marker") != null);
          }
        });
  }

  @Test
  @Tag("crashes")
  void scansRestartAfterAClusterFailover() {
    RedisCluster cluster = closeAfter(RedisCluster.start());
    RedisClient client = createClientFor(cluster.url());
    populate(client);
    RedisServer primary = cluster.findSlotOwner(cluster.slotOf("{tag}"));
    RedisServer replica = cluster.findReplica(primary);
    awaitReplicated(primary, replica);

    assertCompleteAcross(createIterators(client.redis()), () -> cluster.failOverTo(replica));
  }

  private static void awaitReplicated(RedisServer primary, RedisServer replica) {
    long offset = Long.parseLong(primary.info("replication").get("master_repl_offset"));
    waitUntil(
        () -> Long.parseLong(replica.info("replication").get("master_repl_offset")) >= offset);
  }
}
