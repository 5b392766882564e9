package io.keyway.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.keyway.redis.RedisException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

class ServerCommandsTest extends CommandCases {
  ServerCommandsTest() {
    super("server");
  }

  @Case
  void publishing() {
    assertThat(redis.publish("канал", "m")).isEqualTo(0);
  }

  @Case(redis = "7.0")
  void publishingToAShard() {
    assertThat(redis.spublish("канал", "m")).isEqualTo(0);
  }

  @Case
  void waitingForReplicas() {
    if (form == Form.TRANSACTION) {
      assertRefused(() -> redis.waitForReplicas(0, HOUR));
      return;
    }
    assertThat(redis.waitForReplicas(0, HOUR)).isEqualTo(0);
    assertThat(redis.waitForReplicas(1, MIN_TIMEOUT)).isEqualTo(0);
  }

  @Case(redis = "7.2")
  void waitingForAofSync() {
    if (form == Form.TRANSACTION) {
      assertRefused(() -> redis.waitaof(false, 0, HOUR));
      return;
    }
    assertThat(redis.waitaof(false, 1, MIN_TIMEOUT)).isEqualTo(new WaitAofResult(false, 0));
    assertThatThrownBy(() -> redis.waitaof(true, 0, MIN_TIMEOUT))
        .isInstanceOf(RedisException.class)
        .hasMessageContaining("appendonly");
  }

  @Case
  void state() {
    assertThat(redis.ping()).isEqualTo("PONG");
    assertThat(redis.ping("größe")).isEqualTo("größe");
    assertThat(redis.time()).isCloseTo(Instant.now(), within(5, ChronoUnit.MINUTES));
    redis.rpush("l", "a");
    assertThat(redis.dbsize()).isEqualTo(1);
    assertThat(redis.info()).containsEntry("role", "master").containsKey("redis_version");
    assertThat(redis.memoryUsage("l")).isPositive().isEqualTo(redis.memoryUsage("l", 0));
    assertThat(redis.memoryUsage("none")).isNull();
  }

  @Case(notOnCluster = "INFO describes one primary, which need not be the one with the key")
  void oneSectionOfInfo() {
    redis.rpush("l", "a");
    assertThat(redis.info("keyspace")).containsOnlyKeys("db0");
  }

  @Case
  void slowLog() {
    onEachServer("CONFIG", "SET", "slowlog-log-slower-than", "0");
    onEachServer("ECHO", "größe");
    onEachServer("CONFIG", "SET", "slowlog-log-slower-than", "-1");
    SlowlogEntry slow = redis.slowlogGet(1).get(0);
    assertThat(slow.arguments()).containsExactly("ECHO", "größe");
    assertThat(slow.time()).isCloseTo(redis.time(), within(5, ChronoUnit.MINUTES));
    assertThat(slow.clientAddress()).contains(":");
    assertThat(redis.slowlogGet()).startsWith(slow).hasSize((int) redis.slowlogLen());
    redis.slowlogReset();
    assertThat(redis.slowlogLen()).isEqualTo(0);
  }

  private static void assertRefused(Runnable wait) {
    assertThatThrownBy(wait::run).hasMessageContaining("cannot be part of a transaction");
  }
}
