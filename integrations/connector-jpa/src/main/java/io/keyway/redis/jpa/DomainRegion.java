package io.keyway.redis.jpa;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hibernate.cache.cfg.spi.DomainDataCachingConfig;
import org.hibernate.cache.cfg.spi.DomainDataRegionConfig;
import org.hibernate.cache.spi.DomainDataRegion;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.cache.spi.access.CollectionDataAccess;
import org.hibernate.cache.spi.access.EntityDataAccess;
import org.hibernate.cache.spi.access.NaturalIdDataAccess;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.metamodel.model.domain.NavigableRole;

/**
 * A Hibernate region of entities, collections and natural ids. Each of them has a Redis region of
 * its own, so that renaming or regrouping Hibernate's regions does not change the keys.
 */
final class DomainRegion implements DomainDataRegion {
  final UnitCache unit;
  final SessionFactoryImplementor sessionFactory;
  private final String name;
  private final Map<NavigableRole, EntityAccess> entities;
  private final Map<NavigableRole, NaturalIdAccess> naturalIds;
  private final Map<NavigableRole, CollectionAccess> collections;

  DomainRegion(
      UnitCache unit, DomainDataRegionConfig config, SessionFactoryImplementor sessionFactory) {
    this.unit = unit;
    this.sessionFactory = sessionFactory;
    this.name = config.getRegionName();
    this.entities = indexByRole(config.getEntityCaching(), each -> new EntityAccess(this, each));
    this.naturalIds =
        indexByRole(config.getNaturalIdCaching(), each -> new NaturalIdAccess(this, each));
    this.collections =
        indexByRole(config.getCollectionCaching(), each -> new CollectionAccess(this, each));
  }

  private static <A> Map<NavigableRole, A> indexByRole(
      List<? extends DomainDataCachingConfig> configs,
      Function<DomainDataCachingConfig, A> factory) {
    return configs.stream()
        .collect(Collectors.toMap(DomainDataCachingConfig::getNavigableRole, factory));
  }

  @Override
  public EntityDataAccess getEntityDataAccess(NavigableRole role) {
    return getAccess(entities, role);
  }

  @Override
  public NaturalIdDataAccess getNaturalIdDataAccess(NavigableRole role) {
    return getAccess(naturalIds, role);
  }

  @Override
  public CollectionDataAccess getCollectionDataAccess(NavigableRole role) {
    return getAccess(collections, role);
  }

  private <A> A getAccess(Map<NavigableRole, A> accesses, NavigableRole role) {
    A access = accesses.get(role);
    if (access == null) {
      throw new IllegalArgumentException(role.getFullPath() + " is not cached in " + name);
    }
    return access;
  }

  @Override
  public String getName() {
    return name;
  }

  @Override
  public RegionFactory getRegionFactory() {
    return unit.regionFactory;
  }

  @Override
  public void clear() {
    Stream.of(entities, naturalIds, collections)
        .forEach(accesses -> accesses.values().forEach(DomainAccess::evictAll));
  }

  @Override
  public void destroy() {} // The entries belong to all nodes.
}
