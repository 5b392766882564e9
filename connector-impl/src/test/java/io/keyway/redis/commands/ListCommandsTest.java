package io.keyway.redis.commands;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;

class ListCommandsTest extends CommandCases {
  ListCommandsTest() {
    super("list");
  }

  @Case
  void pushAndPop() {
    assertThat(redis.lpushx("l", "x")).isEqualTo(0);
    assertThat(redis.lpush("l", "c", "b")).isEqualTo(2);
    assertThat(redis.rpush("l", "d", "e")).isEqualTo(4);
    assertThat(redis.lpushx("l", "a")).isEqualTo(5);
    assertThat(redis.rpushx("l", "f")).isEqualTo(6);
    assertThat(redis.llen("l")).isEqualTo(6);
    assertThat(redis.lpop("l")).isEqualTo("a");
    assertThat(redis.rpop("l")).isEqualTo("f");
    assertThat(redis.lpop("l", 2)).containsExactly("b", "c");
    assertThat(redis.rpop("l", 5)).containsExactly("e", "d");
    assertThat(redis.lpop("l")).isNull();
    assertThat(redis.rpop("l", 1)).isEmpty();
  }

  @Case
  void editing() {
    assertThat(redis.linsertAfter("l", "b", "x")).isNull();
    redis.rpush("l", "b", "x", "x");
    assertThat(redis.linsertBefore("l", "b", "a")).isEqualTo(4);
    assertThat(redis.linsertAfter("l", "b", "c")).isEqualTo(5);
    assertThat(redis.linsertBefore("l", "none", "x")).isNull();
    redis.lset("l", -1, "d");
    assertThat(redis.lrem("l", 0, "x")).isEqualTo(1);
    redis.ltrim("l", 1, -1);
    assertThat(redis.lrange("l", 0, -1)).containsExactly("b", "c", "d");
    assertThat(redis.lindex("l", 1)).isEqualTo("c");
    assertThat(redis.lindex("l", 9)).isNull();
  }

  @Case
  void positions() {
    redis.rpush("l", "a", "x", "b", "x", "x");
    assertThat(redis.lpos("l", "x")).isEqualTo(1);
    assertThat(redis.lpos("l", "none")).isNull();
    assertThat(redis.lpos("l", "x", -2, 0)).isEqualTo(3);
    assertThat(redis.lposCount("l", "x", 0)).containsExactly(1L, 3L, 4L);
    assertThat(redis.lposCount("l", "x", 0, 2, 4)).containsExactly(3L);
  }

  @Case
  void moving() {
    redis.rpush("a", "x", "y");
    assertThat(redis.lmove("a", "b", ListEnd.RIGHT, ListEnd.LEFT)).isEqualTo("y");
    assertThat(redis.blmove("a", "b", ListEnd.LEFT, ListEnd.RIGHT, HOUR)).isEqualTo("x");
    assertThat(redis.lrange("b", 0, -1)).containsExactly("y", "x");
    assertThat(redis.lmove("a", "b", ListEnd.LEFT, ListEnd.LEFT)).isNull();
    assertThat(redis.blmove("a", "b", ListEnd.LEFT, ListEnd.LEFT, MIN_TIMEOUT)).isNull();
  }

  @Case
  void blockingPops() {
    redis.rpush("l", "x", "y");
    assertThat(redis.brpop(Duration.ZERO, "none", "l")).isEqualTo(pair("l", "y"));
    assertThat(redis.blpop(HOUR, "none", "l")).isEqualTo(pair("l", "x"));
    assertThat(redis.blpop(MIN_TIMEOUT, "l")).isNull();
    assertThat(redis.brpop(ofMillis(1), "l")).isNull();
  }

  @Case(redis = "7.0")
  void popsFromSeveralLists() {
    redis.rpush("l", "a", "b", "c", "d");
    assertThat(redis.lmpop(ListEnd.LEFT, 2, "none", "l")).isEqualTo(pair("l", List.of("a", "b")));
    assertThat(redis.blmpop(HOUR, ListEnd.RIGHT, 5, "none", "l"))
        .isEqualTo(pair("l", List.of("d", "c")));
    assertThat(redis.lmpop(ListEnd.RIGHT, 1, "l")).isNull();
    assertThat(redis.blmpop(MIN_TIMEOUT, ListEnd.LEFT, 1, "l")).isNull();
  }
}
