package io.keyway.redis.jpa;

import io.keyway.redis.spi.RegionCache;
import java.util.Objects;
import java.util.function.BiFunction;
import org.hibernate.cache.cfg.spi.DomainDataCachingConfig;
import org.hibernate.cache.spi.DomainDataRegion;
import org.hibernate.cache.spi.access.AccessType;
import org.hibernate.cache.spi.access.CachedDomainDataAccess;
import org.hibernate.cache.spi.access.SoftLock;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The access to one entity's, natural id's or collection's entries, in any strategy. A write only
 * invalidates, and the next load fills the entry. {@link SessionSynchronization} takes and releases
 * the locks for a whole transaction, so Hibernate's callbacks after the completion do nothing.
 */
abstract sealed class DomainAccess implements CachedDomainDataAccess
    permits EntityAccess, NaturalIdAccess, CollectionAccess {
  private static final SoftLock ITEM_LOCK = new SoftLock() {};

  /** {@code text} is null if the identifier has no canonical form, and is therefore not cached. */
  record Key(@Nullable Object id, @Nullable String text) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Key key && Objects.equals(text, key.text);
    }

    @Override
    public int hashCode() {
      return Objects.hashCode(text);
    }
  }

  /** {@code lockRegion} has no session. A bulk update follows it with {@code removeAll}. */
  private static final class RegionLock implements SoftLock {
    final long threadId = Thread.currentThread().threadId();
    boolean releasedByTransaction;
  }

  final RegionCache.Region storage;
  private final DomainRegion region;
  private final AccessType accessType;
  private final EntryCodec codec;
  private volatile @Nullable RegionLock lastRegionLock;

  DomainAccess(
      DomainRegion region,
      DomainDataCachingConfig config,
      String kind,
      BiFunction<MappingFingerprint, String, MappingFingerprint> mapping) {
    String role = config.getNavigableRole().getFullPath();
    this.region = region;
    this.accessType = config.getAccessType();
    this.storage = region.unit.openRegion(kind + "/" + role, region.getName());
    this.codec =
        new EntryCodec(
            region.unit.codec,
            role,
            () -> mapping.apply(new MappingFingerprint(region.sessionFactory), role).toLong());
  }

  @Override
  public DomainDataRegion getRegion() {
    return region;
  }

  @Override
  public AccessType getAccessType() {
    return accessType;
  }

  @Override
  public @Nullable Object get(@Nullable SharedSessionContractImplementor session, Object key) {
    String text = ((Key) key).text();
    return text == null ? null : codec.decode(storage.get(text));
  }

  @Override
  public boolean contains(Object key) {
    return get(null, key) != null;
  }

  @Override
  public boolean putFromLoad(
      SharedSessionContractImplementor session, Object key, Object value, Object version) {
    String text = ((Key) key).text();
    if (text == null) {
      codec.logNotCached("its identifier's type has no canonical encoding");
      return false;
    }
    byte[] bytes = codec.encode(value);
    return bytes != null && SessionSynchronization.of(session).addFill(storage, text, bytes);
  }

  @Override
  public boolean putFromLoad(
      SharedSessionContractImplementor session,
      Object key,
      Object value,
      Object version,
      boolean minimalPutOverride) {
    return putFromLoad(session, key, value, version);
  }

  @Override
  public SoftLock lockItem(SharedSessionContractImplementor session, Object key, Object version) {
    remove(session, key);
    return ITEM_LOCK;
  }

  @Override
  public void unlockItem(SharedSessionContractImplementor session, Object key, SoftLock lock) {}

  @Override
  public void remove(SharedSessionContractImplementor session, Object key) {
    String text = ((Key) key).text();
    if (text != null) {
      SessionSynchronization.of(session).addWrite(storage, text);
    }
  }

  @Override
  public SoftLock lockRegion() {
    var lock = new RegionLock();
    lastRegionLock = lock;
    return lock;
  }

  @Override
  public void removeAll(SharedSessionContractImplementor session) {
    SessionSynchronization synchronization = SessionSynchronization.of(session);
    synchronization.addWrite(storage, null);
    synchronization.addWriteOfUnknownTables();
    RegionLock lock = lastRegionLock;
    if (lock != null && lock.threadId == Thread.currentThread().threadId()) {
      lock.releasedByTransaction = true;
    }
  }

  @Override
  public void unlockRegion(SoftLock lock) {
    if (!(lock instanceof RegionLock regionLock && regionLock.releasedByTransaction)) {
      evictAll();
    }
  }

  @Override
  public void evict(Object key) {
    String text = ((Key) key).text();
    if (text != null) {
      storage.invalidate(text);
    }
  }

  @Override
  public void evictAll() {
    storage.invalidateAll();
  }
}
