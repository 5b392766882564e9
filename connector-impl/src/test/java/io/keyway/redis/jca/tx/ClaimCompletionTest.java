package io.keyway.redis.jca.tx;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.toolkit.OnceGuard;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A guard's result, which is stored after the transaction's commit. */
class ClaimCompletionTest {
  @Test
  void aResultThatCannotBeEncodedIsRejectedBeforeTheCommit() throws Exception {
    try (RedisServer server = RedisServer.start();
        FakeServer app = new FakeServer(server.url() + "?commandTimeout=1m", "none")) {
      OnceGuard guard = app.factory.toolkit().onceGuard("orders", Duration.ofHours(1));
      var transaction = app.begin();
      OnceGuard.Claim claim = guard.claim("1");

      FakeServer.assertFails(Reason.CODEC, false, () -> claim.complete("\uD800"));

      assertThat(claim.complete("receipt")).isTrue();
      transaction.commit();
      assertThat(guard.claim("1").earlierResult()).contains("receipt");
    }
  }
}
