package io.keyway.redis.sample.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs a recipe's tests on an empty server and on an empty cluster. */
@ParameterizedClass(name = "{0}")
@EnumSource(Topology.class)
@Timeout(120)
abstract class RecipeTest {
  /** A name that would break a key, a member or a script that it was pasted into carelessly. */
  static final String SPECIAL_CHARACTERS_NAME = "}{:'Zoë' 鍵\r\n]]";

  @Parameter Topology topology;
  RedisClient client;
  Redis redis;

  @BeforeEach
  void connect() {
    client = RedisClient.create(topology.url());
    redis = client.redis();
    redis.execute("FLUSHALL").orThrow();
  }

  @AfterEach
  void disconnect() {
    client.closeAndWait();
  }

  void assertEveryKeyExpires() {
    assertThat(redis.keys("*")).isNotEmpty().allMatch(key -> redis.pttl(key).expires());
  }
}
