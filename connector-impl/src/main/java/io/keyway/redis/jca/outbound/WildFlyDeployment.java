package io.keyway.redis.jca.outbound;

import io.keyway.redis.RedisException;
import io.keyway.redis.client.ClientRegistry;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Detects the undeployment of a WildFly application that does not bundle connector-cdi. WildFly
 * sends an adapter no event, so this polls whether the application's module is still loaded.
 */
final class WildFlyDeployment {
  private static final System.Logger LOG = SafeLogger.getLogger(WildFlyDeployment.class.getName());
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);

  private WildFlyDeployment() {}

  static boolean isApplicationLoader(@Nullable ClassLoader loader) {
    return loader != null
        && loader.getName() != null
        && loader.getName().startsWith("deployment.")
        && !loader.equals(WildFlyDeployment.class.getClassLoader());
  }

  /** Runs {@code action}, which must not block, once the module of {@code loader} is unloaded. */
  @SuppressWarnings("ReferenceEquality") // A redeployment replaces the entry.
  static void runAfterUndeploy(ClassLoader loader, ClientRegistry timers, Runnable action) {
    try {
      Object module = loader.getClass().getMethod("getModule").invoke(loader);
      Object moduleLoader = module.getClass().getMethod("getModuleLoader").invoke(module);
      // Each of ModuleLoader's methods can block while a module loads, but its map does not.
      Field field =
          module
              .getClass()
              .getMethod("getModuleLoader")
              .getReturnType()
              .getDeclaredField("moduleMap");
      field.setAccessible(true);
      Map<?, ?> modules = (Map<?, ?>) field.get(moduleLoader);
      String name = loader.getName();
      Object entry = modules.get(name);
      if (entry != null) {
        poll(timers, () -> modules.get(name) != entry, action);
      }
    } catch (ReflectiveOperationException | RuntimeException e) {
      LOG.log(Level.DEBUG, "cannot detect the undeployment of " + loader.getName(), e);
    }
  }

  private static void poll(ClientRegistry timers, BooleanSupplier isUnloaded, Runnable action) {
    if (isUnloaded.getAsBoolean()) {
      action.run();
      return;
    }
    try {
      var _ = timers.schedule(POLL_INTERVAL.toNanos(), () -> poll(timers, isUnloaded, action));
    } catch (RedisException _) {
      // The adapter has stopped, which closed everything.
    }
  }
}
