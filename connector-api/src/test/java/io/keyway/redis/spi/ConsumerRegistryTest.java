package io.keyway.redis.spi;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.spi.ConsumerRegistry.Entry;
import org.junit.jupiter.api.Test;

class ConsumerRegistryTest {
  /** As for a bean in one module of an EAR, when another module bundles connector-cdi. */
  @Test
  void aBeanOutsideTheApplicationsClassLoaderIsFoundByItsClass() {
    ConsumerStatus status = () -> ConsumerStatus.State.ACTIVE;
    ConsumerRegistry.register(getClass(), status);
    try (var application = ApplicationLifecycle.open(new ClassLoader(null) {})) {
      assertThat(ConsumerRegistry.listBeans(application)).isEmpty();
      assertThat(ConsumerRegistry.listBeans(getClass()))
          .containsExactly(new Entry(getClass(), status));
      assertThat(ConsumerRegistry.listBeans(String.class)).isEmpty();
    } finally {
      ConsumerRegistry.unregister(status);
    }
    assertThat(ConsumerRegistry.listBeans(getClass())).isEmpty();
  }
}
