package io.keyway.redis.spi;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The message-driven beans of all applications, which the adapter registers from activation to
 * deactivation. It is thread-safe.
 */
public final class ConsumerRegistry {
  /**
   * An activated bean.
   *
   * @param beanClass the bean's class
   * @param status its consumer
   */
  public record Entry(Class<?> beanClass, ConsumerStatus status) {}

  private static final Map<ConsumerStatus, Entry> ENTRIES = new ConcurrentHashMap<>();

  private ConsumerRegistry() {}

  /** Adds a bean, whose class is referenced until {@link #unregister}. */
  public static void register(Class<?> beanClass, ConsumerStatus status) {
    ENTRIES.put(status, new Entry(beanClass, status));
  }

  /** Removes a bean. Does nothing if it is not registered. */
  public static void unregister(ConsumerStatus status) {
    ENTRIES.remove(status);
  }

  /** Returns the activated beans of one application. */
  public static List<Entry> listBeans(ApplicationLifecycle application) {
    return ENTRIES.values().stream()
        .filter(entry ->
            application.equals(ApplicationLifecycle.find(entry.beanClass().getClassLoader())))
        .toList();
  }

  /** Returns the activated beans of one class, in any application. */
  public static List<Entry> listBeans(Class<?> beanClass) {
    return ENTRIES.values().stream().filter(entry -> entry.beanClass().equals(beanClass)).toList();
  }
}
