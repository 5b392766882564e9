package io.keyway.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.RedisException;
import java.time.Instant;
import java.util.List;
import java.util.Map;

class StringCommandsTest extends CommandCases {
  StringCommandsTest() {
    super("string");
  }

  @Case
  void setAndGet() {
    assertThat(redis.get("k")).isNull();
    redis.set("k", "v");
    assertThat(redis.get("k")).isEqualTo("v");
    assertThat(redis.setGet("k", "w")).isEqualTo("v");
    assertThat(redis.setGet("new", "w")).isNull();
    assertThat(redis.getdel("k")).isEqualTo("w");
    assertThat(redis.getdel("k")).isNull();
    text.set("empty", "");
    assertThat(text.get("empty")).isEmpty();
  }

  @Case
  void expiryMeansTheSameWhenWritingAndReading() {
    redis.set("k", "v", HOUR);
    redis.set("k", "w", Expiry.KEEP);
    assertThat(redis.getex("k", Expiry.KEEP)).isEqualTo("w");
    assertAboutAnHour(redis.ttl("k"));
    assertThat(redis.getex("k", Expiry.NONE)).isEqualTo("w");
    assertThat(redis.ttl("k")).isEqualTo(Ttl.persistent());
    assertThat(redis.getex("k", Expiry.in(HOUR))).isEqualTo("w");
    assertAboutAnHour(redis.ttl("k"));
    assertThat(redis.setGet("k", "x", Expiry.NONE)).isEqualTo("w");
    assertThat(redis.ttl("k")).isEqualTo(Ttl.persistent());
    redis.set("k", "y", Expiry.at(LATER));
    assertThat(redis.ttl("k").value()).isGreaterThan(HOUR);
    assertThat(redis.getex("k", Expiry.at(Instant.MIN))).isEqualTo("y");
    assertThat(redis.getex("k", Expiry.KEEP)).isNull();
  }

  @Case
  void conditionalSet() {
    assertThat(redis.set("k", "a", When.XX)).isFalse();
    assertThat(redis.set("k", "b", When.NX, Expiry.in(HOUR))).isTrue();
    assertThat(redis.set("k", "c", When.NX)).isFalse();
    assertThat(redis.setGet("k", "d", When.XX, Expiry.KEEP)).isEqualTo("b");
    assertThat(redis.get("k")).isEqualTo("d");
    assertAboutAnHour(redis.ttl("k"));
  }

  @Case(redis = "8.4", valkey = "8.1")
  void setIfEqual() {
    redis.set("k", "a");
    assertThat(redis.set("k", "b", IfValue.equalTo("x"), Expiry.NONE)).isFalse();
    assertThat(redis.set("k", "b", IfValue.equalTo("a"), Expiry.NONE)).isTrue();
    assertThat(redis.setGet("k", "c", IfValue.equalTo("b"), Expiry.NONE)).isEqualTo("b");
    assertThat(redis.get("k")).isEqualTo("c");
  }

  @Case(redis = "8.4", valkey = NEVER)
  void otherComparisons() {
    assertThat(redis.digest("k")).isNull();
    assertThat(redis.set("k", "a", IfValue.notEqualTo("a"), Expiry.NONE)).isTrue();
    String digest = redis.digest("k");
    assertThat(redis.set("k", "b", IfValue.digestNotEqualTo(digest), Expiry.NONE)).isFalse();
    assertThat(redis.delex("k", IfValue.digestNotEqualTo(digest))).isFalse();
    assertThat(redis.set("k", "b", IfValue.digestEqualTo(digest), Expiry.NONE)).isTrue();
    assertThat(redis.delex("k", IfValue.digestEqualTo(digest))).isFalse();
    assertThat(redis.delex("k", IfValue.notEqualTo("b"))).isFalse();
    assertThat(redis.delex("k", IfValue.equalTo("b"))).isTrue();
    redis.set("k", "a");
    assertThat(redis.delex("k")).isTrue();
  }

  @Case(redis = NEVER, valkey = "9.0")
  void deleteIfEqual() {
    redis.set("k", "a");
    assertThat(redis.delifeq("k", "b")).isFalse();
    assertThat(redis.delifeq("k", "a")).isTrue();
  }

  @Case
  void severalKeys() {
    redis.mset(Map.of("a", "x", "b", "y"));
    assertThat(redis.msetnx(Map.of("b", "z", "c", "z"))).isFalse();
    assertThat(redis.msetnx(Map.of("d", "z"))).isTrue();
    assertThat(redis.mget("a", "c", "b", "d")).containsExactly("x", null, "y", "z");
  }

  @Case(redis = "8.4", valkey = "9.1")
  void severalKeysWithExpiry() {
    redis.msetex(Map.of("a", "x", "b", "y"), Expiry.in(HOUR));
    assertThat(redis.msetex(Map.of("a", "z", "c", "z"), When.NX, Expiry.at(LATER))).isFalse();
    assertThat(redis.msetex(Map.of("b", "z"), When.XX, Expiry.KEEP)).isTrue();
    assertThat(redis.mget("a", "b", "c")).containsExactly("x", "z", null);
    assertAboutAnHour(redis.ttl("b"));
  }

  @Case
  void partsOfAValue() {
    assertThat(text.append("k", "né")).isEqualTo(3);
    assertThat(text.setrange("k", 3, "on")).isEqualTo(5);
    assertThat(text.getrange("k", 1, -2)).isEqualTo("éo");
    assertThat(text.strlen("k")).isEqualTo(5);
  }

  @Case
  void counters() {
    assertThat(redis.incr("n")).isEqualTo(1);
    assertThat(redis.incrby("n", Long.MAX_VALUE - 1)).isEqualTo(Long.MAX_VALUE);
    assertThatThrownBy(() -> redis.incr("n"))
        .isInstanceOf(RedisException.class)
        .hasMessageContaining("overflow");
    assertThat(redis.decr("m")).isEqualTo(-1);
    assertThat(redis.decrby("m", 4)).isEqualTo(-5);
    assertThat(redis.incrbyfloat("m", 0.25)).isEqualTo(-4.75);
    assertThat(redis.incrbyfloat("large", 1e15)).isEqualTo(1e15);
  }

  @Case(redis = "8.8", valkey = NEVER)
  void boundedCounters() {
    Increment<Long> five = Increment.by(5).min(0L).max(7L);
    assertThat(redis.increx("n", five.expiryIfNone(HOUR)))
        .isEqualTo(new Increment.Result<>(5L, 5L));
    assertThat(redis.increx("n", five)).isEqualTo(new Increment.Result<>(5L, 0L));
    assertThat(redis.increx("n", five.saturate().expiryIfNone(LATER)))
        .isEqualTo(new Increment.Result<>(7L, 2L));
    assertAboutAnHour(redis.ttl("n"));
    assertThat(redis.increx("n", Increment.byFloat(0.5).expiryIfNone(HOUR).expiry(Expiry.NONE)))
        .isEqualTo(new Increment.Result<>(7.5, 0.5));
    assertThat(redis.ttl("n")).isEqualTo(Ttl.persistent());
  }

  @Case(redis = "7.0")
  void longestCommonSubsequence() {
    text.mset(Map.of("a", "ohmytext", "b", "mynewtext"));
    assertThat(text.lcs("a", "b")).isEqualTo("mytext");
    assertThat(text.lcsLen("a", "b")).isEqualTo(6);
    assertThat(text.lcsIdx("a", "b", 3))
        .isEqualTo(new LcsMatches(6, List.of(new LcsMatches.Match(4, 5, 4))));
  }

  @SuppressWarnings("deprecation")
  @Case
  void deprecatedCommands() {
    redis.setex("k", HOUR, "a");
    assertAboutAnHour(redis.ttl("k"));
    assertThat(redis.setnx("k", "b")).isFalse();
    assertThat(redis.setnx("new", "b")).isTrue();
    assertThat(redis.getset("k", "c")).isEqualTo("a");
  }
}
