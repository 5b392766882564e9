package io.keyway.redis.jpa;

import static org.awaitility.Awaitility.await;

import io.keyway.redis.jpa.Model.Product;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;

/** One node of an application: a session factory with its own Redis client. */
final class Node implements AutoCloseable {
  final SessionFactory factory;

  /**
   * @param database the name of an in-memory database, whose transactions read from a snapshot
   * @param properties further properties, as {@code name=value}
   */
  Node(String redisUrl, String database, List<Class<?>> classes, String... properties) {
    var configuration =
        new Configuration()
            .setProperty("hibernate.cache.region.factory_class", RedisRegionFactory.class.getName())
            .setProperty("hibernate.cache.use_query_cache", "true")
            .setProperty("hibernate.generate_statistics", "true")
            .setProperty("hibernate.session.events.log", "false")
            .setProperty("hibernate.hbm2ddl.auto", "update")
            .setProperty("hibernate.connection.isolation", "REPEATABLE_READ")
            .setProperty("hibernate.connection.url", "jdbc:h2:mem:" + database)
            .setProperty("redis.url", redisUrl);
    for (String property : properties) {
      String[] nameAndValue = property.split("=", 2);
      configuration.setProperty(nameAndValue[0], nameAndValue[1]);
    }
    classes.forEach(configuration::addAnnotatedClass);
    factory = configuration.buildSessionFactory();
  }

  Node(String redisUrl, String database, String... properties) {
    this(redisUrl, database, List.of(Model.CLASSES), properties);
  }

  void write(Consumer<Session> work) {
    factory.inTransaction(work);
  }

  <T> T read(Function<Session, T> work) {
    return factory.fromTransaction(work);
  }

  /** Repeats a read until it needs no SQL statement, and returns that result. */
  <T> T readFromCache(Function<Session, T> work) {
    List<T> results = new ArrayList<>();
    await()
        .atMost(Duration.ofSeconds(30))
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .until(() -> countStatements(() -> results.addFirst(read(work))) == 0);
    return results.getFirst();
  }

  long countStatements(Runnable work) {
    long before = factory.getStatistics().getPrepareStatementCount();
    work.run();
    return factory.getStatistics().getPrepareStatementCount() - before;
  }

  static Function<Session, Integer> findPrice(long id) {
    return session -> session.find(Product.class, id).price;
  }

  static Function<Session, Integer> queryPrice(long id) {
    return session ->
        session
            .createQuery("select price from Product where id = :id", Integer.class)
            .setParameter("id", id)
            .setCacheable(true)
            .getSingleResult();
  }

  static Consumer<Session> setPrice(long id, int price) {
    return session -> session.find(Product.class, id).price = price;
  }

  @Override
  public void close() {
    factory.close();
  }
}
