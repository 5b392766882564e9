package io.keyway.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;

class HashCommandsTest extends CommandCases {
  HashCommandsTest() {
    super("hash");
  }

  @Case
  void fields() {
    assertThat(redis.hgetall("h")).isEmpty();
    assertThat(redis.hset("h", "a", "x")).isTrue();
    assertThat(redis.hset("h", Map.of("a", "y", "b", "z"))).isEqualTo(1);
    assertThat(redis.hsetnx("h", "a", "x")).isFalse();
    assertThat(redis.hget("h", "a")).isEqualTo("y");
    assertThat(redis.hget("h", "none")).isNull();
    assertThat(redis.hmget("h", "b", "none", "a")).containsExactly("z", null, "y");
    assertThat(redis.hgetall("h")).isEqualTo(Map.of("a", "y", "b", "z"));
    assertThat(redis.hkeys("h")).containsExactlyInAnyOrder("a", "b");
    assertThat(redis.hvals("h")).containsExactlyInAnyOrder("y", "z");
    assertThat(redis.hlen("h")).isEqualTo(2);
    assertThat(redis.hdel("h", "a", "none")).isEqualTo(1);
    assertThat(redis.hexists("h", "a")).isFalse();
    assertThat(redis.hexists("h", "b")).isTrue();
  }

  @Case
  void counters() {
    assertThat(redis.hincrby("h", "n", 12)).isEqualTo(12);
    assertThat(redis.hincrbyfloat("h", "n", 0.5)).isEqualTo(12.5);
    assertThat(redis.hstrlen("h", "n")).isEqualTo(4);
  }

  @Case
  void randomFields() {
    assertThat(redis.hrandfield("h")).isNull();
    assertThat(redis.hrandfieldWithValues("h", 1)).isEmpty();
    redis.hset("h", "a", "x");
    assertThat(redis.hrandfield("h")).isEqualTo("a");
    assertThat(redis.hrandfield("h", 2)).containsExactly("a");
    assertThat(redis.hrandfieldWithValues("h", -2)).containsExactly(pair("a", "x"), pair("a", "x"));
  }

  @Case(redis = "7.4", valkey = "9.0")
  void fieldExpiry() {
    redis.hset("h", Map.of("a", "x", "b", "x", "c", "x"));
    assertThat(redis.hexpire("h", HOUR, "a", "none"))
        .containsExactly(EntryStatus.CHANGED, EntryStatus.MISSING);
    assertAboutAnHour(redis.httl("h", "a").get(0));
    assertThat(redis.hpttl("h", "b", "none")).containsExactly(Ttl.persistent(), Ttl.missing());
    assertThat(redis.hpersist("h", "a", "b"))
        .containsExactly(EntryStatus.CHANGED, EntryStatus.UNCHANGED);
    assertThat(redis.hexpireat("h", LATER, "a")).containsExactly(EntryStatus.CHANGED);
    assertThat(redis.hexpiretime("h", "a", "b")).containsExactly(Ttl.of(LATER), Ttl.persistent());
    assertThat(redis.hpexpire("h", Duration.ZERO, "b")).containsExactly(EntryStatus.DELETED);
    assertThat(redis.hpexpireat("h", Instant.EPOCH, "c")).containsExactly(EntryStatus.DELETED);
    assertThat(redis.hpexpiretime("none", "a")).containsExactly(Ttl.missing());
  }

  @Case(redis = "7.4", valkey = "9.0")
  void conditionalFieldExpiry() {
    redis.hset("h", "a", "x");
    assertThat(redis.hexpire("h", HOUR, When.XX, "a")).containsExactly(EntryStatus.UNCHANGED);
    assertThat(redis.hexpire("h", HOUR, When.NX, "a")).containsExactly(EntryStatus.CHANGED);
    assertThat(redis.hexpireat("h", LATER, When.NX, "a")).containsExactly(EntryStatus.UNCHANGED);
    assertThat(redis.hexpireat("h", LATER, When.LT, "a")).containsExactly(EntryStatus.UNCHANGED);
    assertThat(redis.hpexpireat("h", LATER, When.GT, "a")).containsExactly(EntryStatus.CHANGED);
    assertThat(redis.hpexpire("h", HOUR, When.GT, "a")).containsExactly(EntryStatus.UNCHANGED);
    assertThat(redis.hpexpire("h", HOUR, When.LT, "a")).containsExactly(EntryStatus.CHANGED);
    assertThat(redis.hpexpireat("h", LATER, When.XX, "a")).containsExactly(EntryStatus.CHANGED);
  }

  @Case(redis = "8.0", valkey = "9.0")
  void valuesWithExpiry() {
    redis.hsetex("h", Map.of("a", "x"), Expiry.in(HOUR));
    assertThat(redis.hsetex("h", Map.of("a", "y"), When.NX, Expiry.at(LATER))).isFalse();
    assertThat(redis.hsetex("h", Map.of("a", "y"), When.XX, Expiry.KEEP)).isTrue();
    assertAboutAnHour(redis.httl("h", "a").get(0));
    assertThat(redis.hgetex("h", Expiry.at(LATER), "a", "none")).containsExactly("y", null);
    assertThat(redis.hexpiretime("h", "a")).containsExactly(Ttl.of(LATER));
    assertThat(redis.hgetex("h", Expiry.in(HOUR), "a")).containsExactly("y");
    assertThat(redis.hgetex("h", Expiry.NONE, "a")).containsExactly("y");
    assertThat(redis.httl("h", "a")).containsExactly(Ttl.persistent());
  }

  @Case(redis = NEVER, valkey = "9.1")
  void conditionOnTheKey() {
    assertThat(redis.hsetex("h", When.XX, Map.of("a", "x"), null, Expiry.NONE)).isFalse();
    assertThat(redis.hsetex("h", When.NX, Map.of("a", "x"), null, Expiry.NONE)).isTrue();
    assertThat(redis.hsetex("h", When.XX, Map.of("a", "y"), When.NX, Expiry.NONE)).isFalse();
  }

  @Case(redis = "8.0", valkey = "9.1")
  void getAndDelete() {
    redis.hset("h", "a", "x");
    assertThat(redis.hgetdel("h", "a", "none")).containsExactly("x", null);
    assertThat(redis.exists("h")).isFalse();
  }

  @Case
  void scan() {
    redis.hset("h", Map.of("a", "x", "b", "y"));
    assertThat(redis.hscan("h")).containsOnly(pair("a", "x"), pair("b", "y"));
    assertThat(redis.hscan("h", ScanOptions.matching("a*").count(1))).containsOnly(pair("a", "x"));
    assertThat(redis.hscanPage("none", ScanPage.START, ScanOptions.ALL).isLast()).isTrue();
  }

  @Case(redis = "7.4", valkey = "8.0")
  void scanFields() {
    redis.hset("h", Map.of("a", "x", "b", "y"));
    assertThat(redis.hscanNoValues("h", ScanOptions.ALL)).containsOnly("a", "b");
    assertThat(redis.hscanNoValuesPage("h", ScanPage.START, ScanOptions.matching("b*")).elements())
        .containsExactly("b");
  }

  @SuppressWarnings("deprecation")
  @Case
  void deprecatedCommands() {
    redis.hmset("h", Map.of("a", "x"));
    assertThat(redis.hget("h", "a")).isEqualTo("x");
  }
}
