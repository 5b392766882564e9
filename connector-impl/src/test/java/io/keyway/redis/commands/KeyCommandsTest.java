package io.keyway.redis.commands;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.RedisException;
import io.keyway.redis.fixtures.RedisServer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;

class KeyCommandsTest extends CommandCases {
  @AutoClose final RedisServer other = RedisServer.start("--requirepass", "secret");

  KeyCommandsTest() {
    super("generic");
  }

  @Case
  void findAndDelete() {
    assertThat(redis.randomkey()).isNull();
    redis.mset(Map.of("a1", "x", "a2", "x", "b", "x"));
    assertThat(redis.exists("b")).isTrue();
    assertThat(redis.exists("b", "b", "none")).isEqualTo(2);
    assertThat(redis.touch("a1", "none")).isEqualTo(1);
    assertThat(redis.type("b")).isEqualTo("string");
    assertThat(redis.type("none")).isEqualTo("none");
    assertThat(redis.keys("a*")).containsExactlyInAnyOrder("a1", "a2");
    assertThat(redis.del("a1", "none")).isEqualTo(1);
    assertThat(redis.unlink("a2", "none")).isEqualTo(1);
    assertThat(redis.randomkey()).isEqualTo("b");
  }

  @Case
  void renameAndCopy() {
    redis.mset(Map.of("a", "x", "b", "y"));
    assertThat(redis.renamenx("a", "b")).isFalse();
    redis.rename("a", "c");
    assertThat(redis.copy("c", "b")).isFalse();
    assertThat(redis.copy("c", "b", true)).isTrue();
    assertThat(redis.get("b")).isEqualTo("x");
  }

  @Case(notOnCluster = "it has only database 0")
  void copyAndMoveToAnotherDatabase() {
    redis.mset(Map.of("b", "x", "c", "x"));
    assertThat(redis.copy("b", "b", 1, true)).isTrue();
    assertThat(redis.move("b", 1)).isFalse();
    assertThat(redis.move("c", 1)).isTrue();
    assertThat(redis.keys("*")).containsExactly("b");
  }

  @Case
  void expiry() {
    assertThat(redis.ttl("k")).isEqualTo(Ttl.missing());
    assertThat(redis.expire("k", HOUR)).isFalse();
    redis.set("k", "v");
    assertThat(redis.ttl("k").expires()).isFalse();
    assertThat(redis.expire("k", HOUR)).isTrue();
    assertAboutAnHour(redis.pttl("k"));
    assertThat(redis.persist("k")).isTrue();
    assertThat(redis.ttl("k")).isEqualTo(Ttl.persistent());
    assertThat(redis.expireat("k", LATER)).isTrue();
    assertThat(redis.ttl("k").value()).isGreaterThan(HOUR);
    assertThat(redis.pexpire("k", Duration.ZERO)).isTrue();
    assertThat(redis.exists("k")).isFalse();
    redis.set("k", "v");
    assertThat(redis.pexpireat("k", Instant.EPOCH)).isTrue();
    assertThat(redis.exists("k")).isFalse();
  }

  @Case(redis = "7.0")
  void conditionalExpiry() {
    assertThat(redis.expiretime("k")).isEqualTo(Ttl.missing());
    redis.set("k", "v");
    assertThat(redis.expiretime("k")).isEqualTo(Ttl.persistent());
    assertThat(redis.expire("k", HOUR, When.XX_LT)).isFalse();
    assertThat(redis.expire("k", HOUR, When.NX)).isTrue();
    assertThat(redis.pexpire("k", ofMinutes(1), When.GT)).isFalse();
    assertThat(redis.expireat("k", LATER, When.LT)).isFalse();
    assertThat(redis.expireat("k", LATER, When.NX)).isFalse();
    assertThat(redis.pexpireat("k", LATER, When.XX_GT)).isTrue();
    assertThat(redis.pexpiretime("k")).isEqualTo(Ttl.of(LATER));
  }

  @Case
  void dumpAndRestore() {
    assertThat(redis.dump("a")).isNull();
    redis.set("a", "x");
    byte[] dump = redis.dump("a");
    redis.restore("b", dump);
    assertThat(redis.get("b")).isEqualTo("x");
    assertThatThrownBy(() -> redis.restore("b", dump))
        .isInstanceOf(RedisException.class)
        .hasMessageContaining("BUSYKEY");
    RestoreOptions replace = RestoreOptions.DEFAULT.replace();
    redis.restore("b", dump, replace.expireAt(LATER).expireIn(HOUR).frequency(1).idleTime(HOUR));
    assertThat(redis.objectIdletime("b")).isBetween(ofMinutes(59), ofMinutes(65));
    assertAboutAnHour(redis.ttl("b"));
    redis.restore("b", dump, replace.expireAt(Instant.EPOCH));
    assertThat(redis.exists("b")).isFalse();
  }

  @Case
  void objects() {
    redis.set("n", "12345678");
    assertThat(redis.objectEncoding("n")).isEqualTo("int");
    assertThat(redis.objectRefcount("n")).isEqualTo(1);
    assertThat(redis.objectEncoding("none")).isNull();
    assertThat(redis.objectRefcount("none")).isNull();
    assertThat(redis.objectIdletime("none")).isNull();
    onEachServer("CONFIG", "SET", "maxmemory-policy", "allkeys-lfu");
    try {
      redis.restore("hot", redis.dump("n"), RestoreOptions.DEFAULT.frequency(100));
      assertThat(redis.objectFreq("hot")).isBetween(95L, 100L);
      assertThat(redis.objectFreq("none")).isNull();
    } finally {
      onEachServer("CONFIG", "SET", "maxmemory-policy", "noeviction");
    }
  }

  @Case
  void migrate() {
    other.call("FLUSHALL");
    redis.mset(Map.of("a", "x", "b", "y"));
    MigrateOptions target = MigrateOptions.to("127.0.0.1", other.port(), 0, ofSeconds(20));
    assertThat(redis.migrate(target.auth("secret").copy(), "a")).isTrue();
    assertThat(redis.migrate(target.auth("default", "secret").replace(), "a", "b")).isTrue();
    assertThat(redis.migrate(target, "a")).isFalse();
    assertThat(other.call("DBSIZE")).isEqualTo(2L);
  }

  @Case(notOnCluster = "it denies BY and GET patterns that reach other slots")
  void sort() {
    redis.rpush("l", "3", "10", "2");
    server.call("MSET", "weight:3", "1", "weight:10", "2", "weight:2", "3", "name:3", "three");
    SortOptions weighted = SortOptions.DEFAULT.by("weight:*").order(SortOrder.ASC).limit(0, 2);
    assertThat(redis.sort("l")).containsExactly("2", "3", "10");
    assertThat(redis.sort("l", SortOptions.DEFAULT.alpha().order(SortOrder.DESC)))
        .containsExactly("3", "2", "10");
    assertThat(text.sortGet("l", weighted, "#", "name:*"))
        .containsExactly("3", "three", "10", null);
    assertThat(redis.sortStore("l", "sorted", weighted)).isEqualTo(2);
    assertThat(redis.lrange("sorted", 0, -1)).containsExactly("3", "10");
  }

  @Case(redis = "7.0", notOnCluster = "it denies GET patterns that reach other slots")
  void sortReadOnly() {
    redis.rpush("l", "b", "a");
    SortOptions alpha = SortOptions.DEFAULT.alpha();
    assertThat(redis.sortRo("l", alpha.order(SortOrder.ASC))).containsExactly("a", "b");
    assertThat(redis.sortRo("l", alpha.by("nosort").order(SortOrder.DESC).limit(0, 1)))
        .containsExactly("a");
    assertThat(redis.sortRoGet("l", alpha, "#", "none:*")).containsExactly("a", null, "b", null);
  }

  @Case
  void scan() {
    redis.mset(Map.of("a1", "x", "a2", "x", "b", "x"));
    redis.sadd("a3", "x");
    assertThat(redis.scan()).containsOnly("a1", "a2", "a3", "b");
    assertThat(redis.scan(ScanOptions.matching("a*").count(1))).containsOnly("a1", "a2", "a3");
    assertThat(redis.scan(ScanOptions.ALL, "set")).containsOnly("a3");
  }

  @Case(notOnCluster = "a page covers one primary, so the first is never the last")
  void scanPage() {
    redis.mset(Map.of("a", "x", "b", "x"));
    ScanOptions binary = ScanOptions.matching(BinaryCodecs.KEYS.encode("b")).count(100);
    assertThat(redis.scanPage(ScanPage.START, binary)).isEqualTo(new ScanPage<>("0", List.of("b")));
    assertThat(redis.scanPage(ScanPage.START, binary, "set").elements()).isEmpty();
  }
}
