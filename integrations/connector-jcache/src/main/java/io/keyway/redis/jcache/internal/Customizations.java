package io.keyway.redis.jcache.internal;

import java.lang.System.Logger.Level;
import javax.cache.configuration.Factory;
import org.jspecify.annotations.Nullable;

/** Creates and closes a cache's loader, writer, expiry policy, listeners and filters. */
final class Customizations {
  private static final System.Logger LOG = System.getLogger(Customizations.class.getName());

  private Customizations() {}

  static <T> @Nullable T create(@Nullable Factory<? extends T> factory) {
    return factory == null ? null : factory.create();
  }

  static void closeAll(@Nullable Object... customizations) {
    for (Object customization : customizations) {
      if (customization instanceof AutoCloseable closeable) {
        try {
          closeable.close();
        } catch (Exception e) {
          LOG.log(Level.WARNING, "Cannot close " + customization.getClass().getName(), e);
        }
      }
    }
  }
}
