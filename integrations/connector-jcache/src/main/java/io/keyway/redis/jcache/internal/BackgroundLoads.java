package io.keyway.redis.jcache.internal;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.spi.ExtensionContext;
import java.lang.System.Logger.Level;
import java.util.concurrent.Semaphore;
import javax.cache.CacheException;
import javax.cache.integration.CompletionListener;
import org.jspecify.annotations.Nullable;

/** Runs one cache's {@code loadAll} calls in the background. */
final class BackgroundLoads {
  private static final System.Logger LOG = System.getLogger(BackgroundLoads.class.getName());
  private static final int MAX_PENDING_LOADS = 1000;
  private static final long CLOSE_TIMEOUT_SECONDS = 5;

  private final ExtensionContext context;
  private final String cacheName;
  private final Semaphore permits = new Semaphore(MAX_PENDING_LOADS, true);

  BackgroundLoads(ExtensionContext context, String cacheName) {
    this.context = context;
    this.cacheName = cacheName;
  }

  void submit(Runnable load, @Nullable CompletionListener listener) {
    if (!permits.tryAcquire()) {
      throw new CacheException(
          "Cache %s has %d pending loadAll calls, which is the limit"
              .formatted(cacheName, MAX_PENDING_LOADS));
    }
    try {
      context.callbackExecutor().execute(() -> runLoad(load, listener));
    } catch (RuntimeException e) {
      permits.release();
      throw new CacheException("Cache " + cacheName + " cannot start loadAll", e);
    }
  }

  private void runLoad(Runnable load, @Nullable CompletionListener listener) {
    RuntimeException failure = null;
    try {
      load.run();
    } catch (RuntimeException e) {
      failure = e;
    } finally {
      permits.release();
    }
    if (listener != null && failure != null) {
      listener.onException(failure);
    } else if (listener != null) {
      listener.onCompletion();
    } else if (failure != null) {
      LOG.log(Level.WARNING, "loadAll failed for cache " + cacheName, failure);
    }
  }

  /** Waits for the pending loads, so that the loader is not closed while they use it. */
  void awaitCompletion() {
    try {
      if (!permits.tryAcquire(MAX_PENDING_LOADS, CLOSE_TIMEOUT_SECONDS, SECONDS)) {
        LOG.log(Level.WARNING, "Cache {0} is closing while loadAll is running", cacheName);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
