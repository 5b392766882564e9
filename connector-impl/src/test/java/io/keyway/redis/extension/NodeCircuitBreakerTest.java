package io.keyway.redis.extension;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.spi.CallerContext;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class NodeCircuitBreakerTest {
  private final NodeCircuitBreaker breaker = new NodeCircuitBreaker(Duration.ofHours(1).toNanos());
  private final AtomicInteger addressLookupCount = new AtomicInteger();

  /** Each key is its node's address. */
  private final CallerContext caller =
      (CallerContext)
          Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {CallerContext.class},
              (_, _, arguments) -> {
                addressLookupCount.incrementAndGet();
                return arguments[0];
              });

  @Test
  void theBreakerOfANodeThatNoCallUsesIsRemoved() {
    breaker.recordResult(caller, "replaced", new RedisException(Reason.TIMEOUT, true, "no reply"));

    waitUntilAsserted(() -> {
      addressLookupCount.set(0);
      breaker.call(caller, "promoted", () -> "reply");
      assertThat(addressLookupCount).hasValue(0);
    });
  }
}
