package io.keyway.redis.jpa;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.hibernate.cache.cfg.spi.DomainDataCachingConfig;
import org.hibernate.cache.spi.access.EntityDataAccess;
import org.hibernate.cache.spi.access.SoftLock;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** The entries of one entity hierarchy. */
final class EntityAccess extends DomainAccess implements EntityDataAccess {
  private final List<CollectionAccess> relatedCollections = new CopyOnWriteArrayList<>();

  EntityAccess(DomainRegion region, DomainDataCachingConfig config) {
    super(region, config, "entity", MappingFingerprint::addHierarchy);
  }

  /** Adds a collection whose owners or elements belong to this hierarchy. */
  void addRelatedCollection(CollectionAccess collection) {
    relatedCollections.add(collection);
  }

  /** Hibernate omits the tables of owned collections, and collections of a super- or subclass. */
  @Override
  public void removeAll(SharedSessionContractImplementor session) {
    super.removeAll(session);
    relatedCollections.forEach(
        each -> SessionSynchronization.of(session).addWrite(each.storage, null));
  }

  @Override
  public Key generateCacheKey(
      Object id,
      EntityPersister persister,
      SessionFactoryImplementor factory,
      @Nullable String tenant) {
    return new Key(id, KeyEncoder.encodeId(tenant, id, persister.getIdentifierType(), factory));
  }

  @Override
  public @Nullable Object getCacheKeyId(Object key) {
    return ((Key) key).id();
  }

  @Override
  public boolean insert(
      SharedSessionContractImplementor session, Object key, Object value, Object version) {
    return false;
  }

  @Override
  public boolean afterInsert(
      SharedSessionContractImplementor session, Object key, Object value, Object version) {
    return false;
  }

  @Override
  public boolean update(
      SharedSessionContractImplementor session,
      Object key,
      Object value,
      Object version,
      Object previousVersion) {
    remove(session, key);
    return false;
  }

  @Override
  public boolean afterUpdate(
      SharedSessionContractImplementor session,
      Object key,
      Object value,
      Object version,
      Object previousVersion,
      SoftLock lock) {
    return false;
  }
}
