package io.keyway.redis.jpa;

import org.hibernate.cache.cfg.spi.DomainDataCachingConfig;
import org.hibernate.cache.internal.DefaultCacheKeysFactory;
import org.hibernate.cache.spi.access.NaturalIdDataAccess;
import org.hibernate.cache.spi.access.SoftLock;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** The entries that map one entity hierarchy's natural ids to its identifiers. */
final class NaturalIdAccess extends DomainAccess implements NaturalIdDataAccess {
  NaturalIdAccess(DomainRegion region, DomainDataCachingConfig config) {
    super(region, config, "natural-id", MappingFingerprint::addHierarchy);
  }

  @Override
  public Key generateCacheKey(
      Object naturalId, EntityPersister persister, SharedSessionContractImplementor session) {
    Object columnValues =
        DefaultCacheKeysFactory.staticGetNaturalIdValues(
            DefaultCacheKeysFactory.staticCreateNaturalIdKey(naturalId, persister, session));
    return new Key(naturalId, KeyEncoder.encode(session.getTenantIdentifier(), columnValues));
  }

  @Override
  public @Nullable Object getNaturalIdValues(Object key) {
    return ((Key) key).id();
  }

  @Override
  public boolean insert(SharedSessionContractImplementor session, Object key, Object value) {
    return false;
  }

  @Override
  public boolean afterInsert(SharedSessionContractImplementor session, Object key, Object value) {
    return false;
  }

  @Override
  public boolean update(SharedSessionContractImplementor session, Object key, Object value) {
    remove(session, key);
    return false;
  }

  @Override
  public boolean afterUpdate(
      SharedSessionContractImplementor session, Object key, Object value, SoftLock lock) {
    return false;
  }
}
