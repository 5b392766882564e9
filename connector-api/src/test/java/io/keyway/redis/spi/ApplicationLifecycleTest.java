package io.keyway.redis.spi;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class ApplicationLifecycleTest {
  /** Stands for a class of connector-cdi in the server's library directory. */
  private static final class SharedMarker {}

  @Test
  void applicationsThatShareTheMarkerClassKeepTheirOwnLifecycles() {
    ClassLoader shop = new ClassLoader(getClass().getClassLoader()) {};
    ClassLoader shopModule = new ClassLoader(shop) {};
    ClassLoader billing = new ClassLoader(getClass().getClassLoader()) {};
    Supplier<ApplicationLifecycle> open = () -> ApplicationLifecycle.open(SharedMarker.class);

    try (ApplicationLifecycle expected = callWithLoader(shop, open)) {
      callWithLoader(billing, open).close();

      assertThat(callWithLoader(shop, ApplicationLifecycle::findCurrent)).isSameAs(expected);
      assertThat(callWithLoader(shopModule, ApplicationLifecycle::findCurrent)).isSameAs(expected);
    }
  }

  private static <T> T callWithLoader(ClassLoader loader, Supplier<T> action) {
    Thread thread = Thread.currentThread();
    ClassLoader previous = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      return action.get();
    } finally {
      thread.setContextClassLoader(previous);
    }
  }
}
