package io.keyway.redis.jpa;

import io.keyway.redis.spi.ApplicationSettings;
import io.keyway.redis.spi.DefaultFactory;
import io.keyway.redis.spi.RegionCache;
import io.keyway.redis.spi.ResourceScope;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.hibernate.SessionFactory;
import org.hibernate.SessionFactoryObserver;
import org.hibernate.StatelessSession;
import org.hibernate.boot.spi.SessionFactoryOptions;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** One persistence unit's connection to the cache engine, and what its regions share. */
final class UnitCache {
  final RegionFactory regionFactory;
  final RegionCache engine;
  final ValueCodec codec;

  /** Has no entries. Its keys are table names, whose invalidation times validate query results. */
  final RegionCache.@Nullable Region tables;

  private final UnitSettings settings;
  private final ResourceScope scope;
  private final AtomicBoolean attached = new AtomicBoolean();

  /** Guarded by itself. The sessions reference their synchronizations strongly. */
  private final Set<SessionSynchronization> statelessSessions =
      Collections.newSetFromMap(new WeakHashMap<>());

  UnitCache(
      RegionFactory regionFactory, SessionFactoryOptions options, Map<String, Object> properties) {
    ClassLoader loader =
        Objects.requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), UnitCache.class.getClassLoader());
    ApplicationSettings application = ApplicationSettings.of(loader).withOverrides(properties);
    this.regionFactory = regionFactory;
    this.settings = new UnitSettings(properties, application);
    this.codec = new ValueCodec(loader);
    this.scope = DefaultFactory.openScope(application);
    try {
      this.engine =
          scope.openRegionCache(
              settings.buildCacheName(), settings.getLeaseTime(), settings.getPartitionTimeout());
      this.tables =
          options.isQueryCacheEnabled()
              ? engine.openRegion("tables", Duration.ofDays(1), false)
              : null;
    } catch (RuntimeException e) {
      scope.close();
      throw e;
    }
  }

  /** Opens the Redis region {@code storageName}, with the settings of a Hibernate region. */
  RegionCache.Region openRegion(String storageName, String regionName) {
    return engine.openRegion(storageName, settings.getTtl(regionName), settings.isNear(regionName));
  }

  /**
   * Registers the listeners, once. Their mappings are complete only after the regions are built.
   */
  void attachTo(SessionFactoryImplementor sessionFactory) {
    if (attached.compareAndSet(false, true)) {
      sessionFactory.addObserver(
          new SessionFactoryObserver() {
            @Override
            public void sessionFactoryCreated(SessionFactory created) {
              new IndirectWriteListener(UnitCache.this, sessionFactory).register();
            }

            @Override
            public void sessionFactoryClosed(SessionFactory closed) {
              close(); // The service registry, which stops the region factory, may live longer.
            }
          });
    }
  }

  SessionSynchronization createSynchronization(SharedSessionContractImplementor session) {
    var synchronization = new SessionSynchronization(this, session);
    if (session instanceof StatelessSession) {
      synchronized (statelessSessions) {
        statelessSessions.add(synchronization);
      }
    }
    return synchronization;
  }

  /**
   * Returns the sessions that may have fired an event that names none, as some of a stateless
   * session do: the current thread's, or else all.
   */
  List<SessionSynchronization> findStatelessSessions() {
    synchronized (statelessSessions) {
      statelessSessions.removeIf(SessionSynchronization::isSessionClosed);
      List<SessionSynchronization> own =
          statelessSessions.stream().filter(SessionSynchronization::isOnCurrentThread).toList();
      return own.isEmpty() ? List.copyOf(statelessSessions) : own;
    }
  }

  void close() {
    engine.close();
    scope.close();
  }
}
