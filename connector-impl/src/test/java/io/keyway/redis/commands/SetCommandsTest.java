package io.keyway.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

class SetCommandsTest extends CommandCases {
  SetCommandsTest() {
    super("set");
  }

  @Case
  void members() {
    assertThat(redis.sadd("s", "a", "b", "c", "a")).isEqualTo(3);
    assertThat(redis.srem("s", "c", "none")).isEqualTo(1);
    assertThat(redis.scard("s")).isEqualTo(2);
    assertThat(redis.smembers("s")).containsExactlyInAnyOrder("a", "b");
    assertThat(redis.sismember("s", "a")).isTrue();
    assertThat(redis.smismember("s", "none", "b")).containsExactly(false, true);
    assertThat(redis.smove("s", "other", "a")).isTrue();
    assertThat(redis.smembers("other")).containsExactly("a");
  }

  @Case
  void randomMembers() {
    redis.sadd("s", "a");
    assertThat(redis.srandmember("s")).isEqualTo("a");
    assertThat(redis.srandmember("s", -2)).containsExactly("a", "a");
    assertThat(redis.spop("s")).isEqualTo("a");
    assertThat(redis.spop("s")).isNull();
    assertThat(redis.srandmember("s")).isNull();
    redis.sadd("s", "a", "b");
    assertThat(redis.spop("s", 5)).containsExactlyInAnyOrder("a", "b");
  }

  @Case
  void algebra() {
    redis.sadd("x", "a", "b");
    redis.sadd("y", "b", "c");
    assertThat(redis.sdiff("x", "y")).containsExactly("a");
    assertThat(redis.sinter("x", "y")).containsExactly("b");
    assertThat(redis.sunion("x", "y")).containsExactlyInAnyOrder("a", "b", "c");
    assertThat(redis.sdiffstore("diff", "y", "x")).isEqualTo(1);
    assertThat(redis.sinterstore("inter", "x", "y")).isEqualTo(1);
    assertThat(redis.sunionstore("union", "diff", "inter")).isEqualTo(2);
    assertThat(redis.smembers("union")).containsExactlyInAnyOrder("b", "c");
  }

  @Case(redis = "7.0")
  void countingAnIntersection() {
    redis.sadd("x", "a", "b", "c");
    redis.sadd("y", "a", "b");
    assertThat(redis.sintercard("x", "y")).isEqualTo(2);
    assertThat(redis.sintercard(List.of("x", "y"), 1)).isEqualTo(1);
  }

  @Case
  void scan() {
    redis.sadd("s", "a", "b");
    assertThat(redis.sscan("s")).containsOnly("a", "b");
    assertThat(redis.sscan("s", ScanOptions.matching("a*").count(1))).containsOnly("a");
    assertThat(redis.sscanPage("s", ScanPage.START, ScanOptions.ALL).elements())
        .containsExactlyInAnyOrder("a", "b");
  }
}
