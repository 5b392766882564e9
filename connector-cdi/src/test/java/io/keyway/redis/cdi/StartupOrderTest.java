package io.keyway.redis.cdi;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.annotation.Priority;
import jakarta.enterprise.event.Startup;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * While WildFly boots, a factory can be bound after an application has started. A lookup waits for
 * that only until {@link RedisProducer} has observed {@link Startup}.
 */
class StartupOrderTest {
  @ParameterizedTest
  @ValueSource(strings = {"CacheProducer", "SenderProducer", "broadcast.Broadcaster"})
  void anObserverThatLooksUpFactoriesRunsWhileLookupsWait(String name) throws Exception {
    Class<?> observer = Class.forName("io.keyway.redis.cdi." + name);

    assertThat(getStartupPriority(observer)).isLessThan(getStartupPriority(RedisProducer.class));
  }

  private static int getStartupPriority(Class<?> observer) {
    return Stream.of(observer.getDeclaredMethods())
        .flatMap(method -> Stream.of(method.getParameters()))
        .filter(parameter -> parameter.getType() == Startup.class)
        .mapToInt(parameter -> parameter.getAnnotationsByType(Priority.class)[0].value())
        .max()
        .orElseThrow();
  }
}
