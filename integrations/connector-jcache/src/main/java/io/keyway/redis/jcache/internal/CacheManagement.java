package io.keyway.redis.jcache.internal;

import io.keyway.redis.jcache.RedisCacheConfiguration;
import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.util.HashSet;
import java.util.Set;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.management.CacheMXBean;
import javax.cache.management.CacheStatisticsMXBean;
import javax.management.JMException;
import javax.management.ObjectName;
import javax.management.StandardMBean;

/** Holds one cache's current configuration, and registers the MBeans that it enables. */
final class CacheManagement<K, V> implements CacheMXBean {
  private static final System.Logger LOG = System.getLogger(CacheManagement.class.getName());

  final CacheStatistics statistics = new CacheStatistics();

  private final RedisCacheConfiguration<K, V> configuration;
  private final String nameSuffix;
  private final Set<ObjectName> registeredNames = new HashSet<>();

  CacheManagement(
      String managerName, String cacheName, RedisCacheConfiguration<K, V> configuration) {
    this.configuration = configuration;
    this.nameSuffix = ",CacheManager=" + sanitize(managerName) + ",Cache=" + sanitize(cacheName);
  }

  private static String sanitize(String name) {
    return name.replaceAll("[:=\n,*?\"]", ".");
  }

  synchronized RedisCacheConfiguration<K, V> copyConfiguration() {
    return new RedisCacheConfiguration<>(configuration);
  }

  /** Throws {@link IllegalArgumentException} if {@code listener} is present. */
  synchronized void addListener(CacheEntryListenerConfiguration<K, V> listener) {
    configuration.addCacheEntryListenerConfiguration(listener);
  }

  synchronized void removeListener(CacheEntryListenerConfiguration<K, V> listener) {
    configuration.removeCacheEntryListenerConfiguration(listener);
  }

  synchronized void setStatisticsEnabled(boolean enabled) {
    configuration.setStatisticsEnabled(enabled);
    statistics.setEnabled(enabled);
    setRegistered(
        "CacheStatistics",
        new StandardMBean(statistics, CacheStatisticsMXBean.class, true),
        enabled);
  }

  synchronized void setManagementEnabled(boolean enabled) {
    configuration.setManagementEnabled(enabled);
    setRegistered("CacheConfiguration", new StandardMBean(this, CacheMXBean.class, true), enabled);
  }

  private void setRegistered(String type, StandardMBean bean, boolean registered) {
    try {
      var name = new ObjectName("javax.cache:type=" + type + nameSuffix);
      if (registered && !registeredNames.contains(name)) {
        ManagementFactory.getPlatformMBeanServer().registerMBean(bean, name);
        registeredNames.add(name);
      } else if (!registered && registeredNames.remove(name)) {
        ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
      }
    } catch (JMException e) { // Another class loader's manager may have the same URI.
      LOG.log(Level.WARNING, "Cannot update the MBean {0}{1}: {2}", type, nameSuffix, e);
    }
  }

  @Override
  public String getKeyType() {
    return configuration.getKeyType().getName();
  }

  @Override
  public String getValueType() {
    return configuration.getValueType().getName();
  }

  @Override
  public boolean isReadThrough() {
    return configuration.isReadThrough();
  }

  @Override
  public boolean isWriteThrough() {
    return configuration.isWriteThrough();
  }

  @Override
  public boolean isStoreByValue() {
    return configuration.isStoreByValue();
  }

  @Override
  public synchronized boolean isStatisticsEnabled() {
    return configuration.isStatisticsEnabled();
  }

  @Override
  public synchronized boolean isManagementEnabled() {
    return configuration.isManagementEnabled();
  }
}
