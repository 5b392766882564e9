package io.keyway.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;

class HyperLogLogCommandsTest extends CommandCases {
  HyperLogLogCommandsTest() {
    super("hyperloglog");
  }

  @Case
  void estimates() {
    assertThat(redis.pfadd("x", "a", "b")).isTrue();
    assertThat(redis.pfadd("x", "a")).isFalse();
    assertThat(redis.pfadd("y", "b", "c")).isTrue();
    assertThat(redis.pfadd("empty")).isTrue();
    assertThat(redis.pfcount("x", "y")).isEqualTo(3);
    redis.pfmerge("both", "x", "y");
    assertThat(redis.pfcount("both")).isEqualTo(3);
  }
}
