package io.keyway.redis.jpa;

import io.keyway.redis.RedisException;
import java.util.Map;
import java.util.Objects;
import org.hibernate.boot.spi.SessionFactoryOptions;
import org.hibernate.cache.CacheException;
import org.hibernate.cache.cfg.spi.DomainDataRegionBuildingContext;
import org.hibernate.cache.cfg.spi.DomainDataRegionConfig;
import org.hibernate.cache.spi.CacheTransactionSynchronization;
import org.hibernate.cache.spi.DomainDataRegion;
import org.hibernate.cache.spi.QueryResultsRegion;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.cache.spi.TimestampsRegion;
import org.hibernate.cache.spi.access.AccessType;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Hibernate's second-level cache in Redis. Name this class in the persistence unit's property
 * {@code hibernate.cache.region.factory_class}. It uses the container's default connection factory,
 * or the system property {@code redis.url}.
 */
public final class RedisRegionFactory implements RegionFactory {
  private transient @Nullable UnitCache unit;

  /** Creates a factory, which Hibernate then starts. */
  public RedisRegionFactory() {}

  @Override
  public void start(SessionFactoryOptions options, Map<String, Object> properties) {
    stop();
    try {
      unit = new UnitCache(this, options, properties);
    } catch (RedisException | IllegalArgumentException e) {
      throw new CacheException("cannot start RedisRegionFactory: " + e.getMessage(), e);
    }
  }

  @Override
  public void stop() {
    if (unit != null) {
      unit.close();
    }
  }

  private UnitCache getUnit() {
    return Objects.requireNonNull(unit, "RedisRegionFactory has not been started");
  }

  @Override
  public boolean isMinimalPutsEnabledByDefault() {
    return false;
  }

  @Override
  public AccessType getDefaultAccessType() {
    return AccessType.READ_WRITE;
  }

  @Override
  public String qualify(String regionName) {
    return regionName;
  }

  @Override
  public CacheTransactionSynchronization createTransactionContext(
      SharedSessionContractImplementor session) {
    return getUnit().createSynchronization(session);
  }

  /** Returns a constant: all times come from Redis. See {@code TableTimestamps}. */
  @Override
  public long nextTimestamp() {
    return TableTimestamps.AFTER_COMPLETION;
  }

  @Override
  public long getTimeout() {
    return 1;
  }

  @Override
  public DomainDataRegion buildDomainDataRegion(
      DomainDataRegionConfig config, DomainDataRegionBuildingContext context) {
    getUnit().attachTo(context.getSessionFactory());
    return new DomainRegion(getUnit(), config, context.getSessionFactory());
  }

  @Override
  public QueryResultsRegion buildQueryResultsRegion(
      String regionName, SessionFactoryImplementor sessionFactory) {
    return new QueryRegion(getUnit(), regionName, sessionFactory);
  }

  @Override
  public TimestampsRegion buildTimestampsRegion(
      String regionName, SessionFactoryImplementor sessionFactory) {
    getUnit().attachTo(sessionFactory);
    return new TableTimestamps(getUnit(), regionName);
  }
}
