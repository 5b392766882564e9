package io.keyway.redis.jpa;

import io.keyway.redis.spi.RegionCache;
import org.hibernate.cache.spi.QueryKey;
import org.hibernate.cache.spi.QueryResultsRegion;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** Query results. Hibernate compares each one's time with its tables' {@link TableTimestamps}. */
final class QueryRegion implements QueryResultsRegion {
  private final UnitCache unit;
  private final String name;
  private final RegionCache.Region storage;
  private final EntryCodec codec;

  QueryRegion(UnitCache unit, String name, SessionFactoryImplementor sessionFactory) {
    this.unit = unit;
    this.name = name;
    this.storage = unit.openRegion("query/" + name, name);
    this.codec =
        new EntryCodec(
            unit.codec, name, () -> new MappingFingerprint(sessionFactory).addAll().toLong());
  }

  @Override
  public @Nullable Object getFromCache(Object key, SharedSessionContractImplementor session) {
    String text = encodeKey(key);
    return text == null ? null : codec.decode(storage.get(text));
  }

  @Override
  public void putIntoCache(Object key, Object value, SharedSessionContractImplementor session) {
    String text = encodeKey(key);
    byte[] bytes = codec.encode(value);
    if (text != null && bytes != null) {
      SessionSynchronization.of(session).addFill(storage, text, bytes);
    }
  }

  /** Results are never invalidated by key, so a key that is not canonical costs only a miss. */
  private @Nullable String encodeKey(Object key) {
    byte[] bytes = codec.encode(HibernateClasses.listComponents((QueryKey) key));
    return bytes == null ? null : KeyEncoder.hash(bytes);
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
    storage.invalidateAll();
  }

  @Override
  public void destroy() {}
}
