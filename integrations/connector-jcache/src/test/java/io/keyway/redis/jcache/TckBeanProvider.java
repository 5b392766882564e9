package io.keyway.redis.jcache;

import jakarta.enterprise.inject.spi.CDI;
import javax.cache.annotation.BeanProvider;

/** Gives the TCK's annotation tests their beans. Without it, the TCK skips those tests. */
public final class TckBeanProvider implements BeanProvider {
  @Override
  public <T> T getBeanByType(Class<T> type) {
    return CDI.current().select(type).get();
  }
}
