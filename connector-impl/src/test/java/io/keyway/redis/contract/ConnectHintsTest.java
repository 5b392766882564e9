package io.keyway.redis.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A failed connect suggests only settings that can be its cause. */
class ConnectHintsTest extends ContractTestBase {
  @ParameterizedTest
  @ValueSource(strings = {"protocol=resp3", "protocol=resp2", "protocol=resp2&password=secret"})
  void theClientLimitIsNotReportedAsAProtocolOrLoginError(String query) {
    var _ = closeAfter(openConnection(createClientFor(server.url())));
    server.call("CONFIG", "SET", "maxclients", "1");
    RedisClient client = createClientFor(server.url(), query);

    RedisException failure = assertThrows(RedisException.class, () -> client.redis().get("key"));

    assertThat(failure.reason()).isEqualTo(RedisException.Reason.CONNECT_FAILED);
    assertThat(failure.getMessage())
        .contains("max number of clients reached")
        .doesNotContain("resp2", "rediss://", "password");
  }
}
