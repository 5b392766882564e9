package io.keyway.redis.jpa;

import io.keyway.redis.spi.RegionCache;
import java.util.Locale;
import java.util.Objects;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.cache.spi.TimestampsRegion;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * When each table was last written, by Redis's clock. Hibernate takes a missing timestamp for a
 * table that was never written, so this region returns a late one instead of null.
 */
final class TableTimestamps implements TimestampsRegion {
  /** The value that Hibernate puts after a transaction. At a flush it adds the timeout. */
  static final long AFTER_COMPLETION = 0;

  private final RegionFactory regionFactory;
  private final RegionCache.Region tables;
  private final String name;

  TableTimestamps(UnitCache unit, String name) {
    this.regionFactory = unit.regionFactory;
    this.tables = Objects.requireNonNull(unit.tables);
    this.name = name;
  }

  @Override
  public Object getFromCache(Object table, SharedSessionContractImplementor session) {
    return tables.getInvalidationTime(toKey(table));
  }

  @Override
  public void putIntoCache(Object table, Object time, SharedSessionContractImplementor session) {
    if ((Long) time != AFTER_COMPLETION) {
      SessionSynchronization.of(session).addWrite(tables, toKey(table));
    }
  }

  /** A native query may name a table in another letter case than the mapping does. */
  private static String toKey(Object table) {
    return table.toString().toLowerCase(Locale.ROOT);
  }

  @Override
  public String getName() {
    return name;
  }

  @Override
  public RegionFactory getRegionFactory() {
    return regionFactory;
  }

  @Override
  public void clear() {
    tables.invalidateAll();
  }

  @Override
  public void destroy() {}
}
