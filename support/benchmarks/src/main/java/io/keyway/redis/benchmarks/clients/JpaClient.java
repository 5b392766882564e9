package io.keyway.redis.benchmarks.clients;

import io.keyway.redis.jpa.RedisRegionFactory;
import jakarta.persistence.Cacheable;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.hibernate.SessionFactory;
import org.hibernate.boot.registry.StandardServiceRegistry;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.cfg.Configuration;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.RScript;
import org.redisson.client.codec.LongCodec;
import org.redisson.codec.Kryo5Codec;
import org.redisson.hibernate.RedissonRegionNativeFactory;

/** Hibernate on an in-memory database, with a region factory. Each read has its own session. */
public final class JpaClient implements Client {
  /** An entity with a few typical columns. */
  @Entity(name = "Article")
  @Cacheable
  public static class Article {
    @Id String code;
    String description;
    long stock = 17;
    BigDecimal price = new BigDecimal("19.90");
    Instant created = Instant.EPOCH;
  }

  /** Redisson's fastest factory: it reads with HGET, where the default one runs a script. */
  private static final class RedissonFactory extends RedissonRegionNativeFactory {
    private static final String NEXT_TIMESTAMP =
        """
        local last = redis.call('GET', KEYS[1])
        if not last or tonumber(ARGV[1]) > tonumber(last) then
          redis.call('SET', KEYS[1], ARGV[1])
          return ARGV[1]
        end
        return redis.call('INCR', KEYS[1])
        """;

    private final transient org.redisson.api.RedissonClient client;

    RedissonFactory(Setup setup) {
      client = Redisson.create(RedissonClient.buildConfig(setup).setCodec(new Kryo5Codec()));
    }

    @Override
    @SuppressWarnings("rawtypes") // The overridden method has a raw parameter.
    protected org.redisson.api.RedissonClient createRedissonClient(
        StandardServiceRegistry registry, Map properties) {
      return client;
    }

    /** The same one script call as the 3.52 method, which does not link against Redisson 4. */
    @Override
    public long nextTimestamp() {
      return client
          .getScript(LongCodec.INSTANCE)
          .<Long>eval(
              RScript.Mode.READ_WRITE,
              NEXT_TIMESTAMP,
              RScript.ReturnType.LONG,
              List.of("redisson-hibernate-timestamp"),
              System.currentTimeMillis() << 12);
    }
  }

  private final SessionFactory factory;

  private JpaClient(Setup setup, RegionFactory regionFactory) {
    var configuration =
        new Configuration()
            .addAnnotatedClass(Article.class)
            .setProperty("hibernate.connection.url", "jdbc:h2:mem:" + UUID.randomUUID())
            .setProperty("hibernate.hbm2ddl.auto", "create")
            .setProperty("redis.url", setup.url().toString());
    configuration.getProperties().put("hibernate.cache.region.factory_class", regionFactory);
    factory = configuration.buildSessionFactory();
  }

  static Client openKeyway(Setup setup) {
    return new JpaClient(setup, new RedisRegionFactory());
  }

  static Client openRedisson(Setup setup) {
    return new JpaClient(setup, new RedissonFactory(setup));
  }

  /** Caches entities and deletes their rows behind the cache, so that only a hit finds one. */
  public void cacheArticles(Map<String, String> descriptionsByCode) {
    // persist() would reject an entity that the previous trial left in the cache.
    factory.inStatelessTransaction(session ->
        descriptionsByCode.forEach((code, description) -> {
          Article article = new Article();
          article.code = code;
          article.description = description;
          session.insert(article);
        }));
    factory.inTransaction(session -> session.createQuery("from Article", Article.class).list());
    factory.inTransaction(session ->
        session.doWork(connection -> {
          try (var statement = connection.createStatement()) {
            statement.executeUpdate("delete from Article");
          }
        }));
  }

  @Override
  public @Nullable String get(String key) {
    try (EntityManager entityManager = factory.createEntityManager()) {
      Article article = entityManager.find(Article.class, key);
      return article == null ? null : article.description;
    }
  }

  @Override
  public List<? extends @Nullable Object> getPipelined(List<String> keys) {
    throw new Unsupported();
  }

  @Override
  public void close() {
    factory.close();
  }
}
