package io.keyway.redis.jpa;

import org.hibernate.cache.cfg.spi.DomainDataCachingConfig;
import org.hibernate.cache.spi.access.CollectionDataAccess;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.persister.collection.CollectionPersister;
import org.jspecify.annotations.Nullable;

/** The entries of one collection role. */
@SuppressWarnings("removal") // The deprecated Type methods exist in Hibernate 6.6 and 7.4.
final class CollectionAccess extends DomainAccess implements CollectionDataAccess {
  CollectionAccess(DomainRegion region, DomainDataCachingConfig config) {
    super(region, config, "collection", MappingFingerprint::addCollection);
  }

  @Override
  public Key generateCacheKey(
      Object id,
      CollectionPersister persister,
      SessionFactoryImplementor factory,
      @Nullable String tenant) {
    return new Key(id, KeyEncoder.encodeId(tenant, id, persister.getKeyType(), factory));
  }

  @Override
  public @Nullable Object getCacheKeyId(Object key) {
    return ((Key) key).id();
  }
}
