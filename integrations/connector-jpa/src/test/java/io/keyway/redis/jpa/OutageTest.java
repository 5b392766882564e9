package io.keyway.redis.jpa;

import static io.keyway.redis.jpa.Node.findPrice;
import static io.keyway.redis.jpa.Node.queryPrice;
import static io.keyway.redis.jpa.Node.setPrice;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.fixtures.FaultRelay;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.jpa.Model.Product;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Redis fails for one node or for all, and no committed write is hidden by an old entry. */
class OutageTest {
  private static final String TIMEOUTS = "?commandTimeout=400ms&connectTimeout=400ms";

  @AutoClose private final RedisServer redis = RedisServer.start();
  @AutoClose private final FaultRelay writerLink = FaultRelay.to(redis);
  private final String database = UUID.randomUUID().toString();
  private Node writer;
  private Node reader;

  private void startNodes(String partitionTimeout) {
    String[] settings = {
      "keyway.jpa.leaseTime=600ms", "keyway.jpa.partitionTimeout=" + partitionTimeout
    };
    writer = new Node(writerLink.url() + TIMEOUTS, database, settings);
    reader = new Node(redis.url() + TIMEOUTS, database, settings);
    writer.write(session -> session.persist(new Product(1)));
  }

  @AfterEach
  void stopNodes() {
    Stream.of(writer, reader).filter(Objects::nonNull).forEach(Node::close);
  }

  private void fillCache() {
    reader.readFromCache(findPrice(1));
    reader.readFromCache(queryPrice(1));
  }

  private void assertPrice(int expected) {
    for (Node node : List.of(reader, writer)) {
      assertThat(node.read(findPrice(1))).isEqualTo(expected);
      assertThat(node.read(queryPrice(1))).isEqualTo(expected);
    }
  }

  private void assertCachedPrice(int expected) {
    assertPrice(expected);
    assertThat(reader.readFromCache(findPrice(1))).isEqualTo(expected);
    assertThat(writer.readFromCache(queryPrice(1))).isEqualTo(expected);
  }

  private void disconnectWriter() {
    writerLink.refuseConnections();
  }

  @Test
  void aPartitionedNodesWritesAreVisibleToTheOthers() {
    startNodes("1m");
    fillCache();
    disconnectWriter();

    for (int price = 1; price <= 3; price++) {
      writer.write(setPrice(1, price));
      assertPrice(price);
    }
    writerLink.retarget(redis);

    assertCachedPrice(3);
  }

  @Test
  void anUnreachableNodeIsDroppedAndInvalidatesEverythingWhenItReturns() {
    startNodes("200ms");
    fillCache();
    disconnectWriter();
    writer.write(setPrice(1, 1));
    assertThat(reader.readFromCache(findPrice(1))).isOne();

    writer.write(setPrice(1, 2));
    writerLink.retarget(redis);

    assertThat(writer.readFromCache(findPrice(1))).isEqualTo(2);
    await().until(() -> reader.read(findPrice(1)) == 2);
  }

  @Test
  void writesWhileRedisHangsAreNotHiddenAfterwards() {
    startNodes("1m");
    fillCache();
    redis.suspend();
    try {
      for (int price = 1; price <= 2; price++) {
        writer.write(setPrice(1, price));
        assertPrice(price);
      }
    } finally {
      redis.resume();
    }
    assertCachedPrice(2);
  }

  @Test
  void aRestartFromAnOlderSnapshotRestoresNoEntry() {
    // The restart is shorter than a heartbeat's interval, so only the lost socket reveals it.
    writer = new Node(redis.url(), database, "keyway.jpa.leaseTime=1h");
    reader = new Node(redis.url(), database, "keyway.jpa.leaseTime=1h");
    writer.write(session -> session.persist(new Product(1)));
    fillCache();
    redis.call("SAVE");
    writer.write(setPrice(1, 1));

    redis.restart();

    assertThat((List<?>) redis.call("KEYS", "*:entry:*")).isNotEmpty();
    assertPrice(1);
    assertPrice(1);
  }

  @Test
  void aPartitionedNodeIsRememberedWhenRedisLosesItsData() {
    startNodes("1m");
    fillCache();
    disconnectWriter();
    writer.write(setPrice(1, 1));
    redis.call("FLUSHALL");
    await().until(() -> !((List<?>) redis.call("KEYS", "*region-members*")).isEmpty());

    for (int price = 2; price <= 20; price++) {
      writer.write(setPrice(1, price));
      assertPrice(price);
    }
  }

  @Test
  void aFullRedisIsBypassed() {
    startNodes("1m");
    fillCache();
    redis.call("CONFIG", "SET", "maxmemory", "1");
    writer.write(setPrice(1, 1));
    assertPrice(1);
    redis.call("CONFIG", "SET", "maxmemory", "0");

    assertCachedPrice(1);
  }

  @Test
  void nodesStartWhileRedisIsDown() {
    redis.stop();
    startNodes("1m");
    writer.write(setPrice(1, 1));
    assertPrice(1);

    redis.restart();

    assertCachedPrice(1);
  }
}
