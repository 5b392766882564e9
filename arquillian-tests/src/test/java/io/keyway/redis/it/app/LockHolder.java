package io.keyway.redis.it.app;

import io.keyway.redis.toolkit.Toolkit;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import jakarta.inject.Inject;
import java.time.Duration;

/** Takes a lock as it starts and never releases it. It also waits for it, which subscribes. */
@ApplicationScoped
public class LockHolder {
  public static final String KEY = "keyway:lock:{leader}";

  @Inject Toolkit toolkit;

  void start(@Observes Startup startup) {
    var lock = toolkit.lock("leader", Duration.ofSeconds(3));
    lock.acquire(Duration.ofSeconds(5)).onLost(this::onLockLost);
    lock.tryAcquire(Duration.ofMillis(50));
  }

  /** Makes the lock hold a reference to the application. */
  private void onLockLost() {}
}
