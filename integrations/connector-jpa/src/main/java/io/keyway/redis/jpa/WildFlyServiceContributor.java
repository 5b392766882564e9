package io.keyway.redis.jpa;

import org.hibernate.boot.registry.StandardServiceRegistryBuilder;
import org.hibernate.cache.internal.RegionFactoryInitiator;
import org.hibernate.cfg.AvailableSettings;
import org.hibernate.service.spi.ServiceContributor;

/**
 * Keeps WildFly from replacing {@link RedisRegionFactory} with Infinispan's factory. Hibernate
 * finds it through {@link java.util.ServiceLoader}; applications do not use it.
 */
public final class WildFlyServiceContributor implements ServiceContributor {
  private static final String WILDFLY_SETTING = "wildfly.jpa.regionfactory";

  /** Creates the contributor. */
  public WildFlyServiceContributor() {}

  @Override
  public void contribute(StandardServiceRegistryBuilder builder) {
    if (builder.getSettings().get(AvailableSettings.CACHE_REGION_FACTORY) instanceof String name
        && name.strip().equals("io.keyway.redis.jpa.RedisRegionFactory")) {
      // The setting works if WildFly's contributor runs later, and the initiator if it ran earlier.
      builder.applySetting(WILDFLY_SETTING, false);
      builder.addInitiator(RegionFactoryInitiator.INSTANCE);
    }
  }
}
