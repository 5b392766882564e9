package io.keyway.redis.it.transactions;

import io.keyway.redis.Codec;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.spi.TransactionListener;
import io.keyway.redis.toolkit.Cache;
import jakarta.annotation.Resource;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionManager;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Map;
import javax.sql.DataSource;

/** Inserts an order into PostgreSQL, and makes every kind of Redis write that follows a commit. */
@Stateless
public class OrderBean {
  @Inject Redis redis;
  @Inject RedisConnectionFactory factory;

  @Resource(lookup = "java:/TransactionManager")
  TransactionManager manager;

  /** Runs before the commit starts. */
  public interface Step {
    void run() throws Exception;
  }

  public void placeOrder(
      DataSource database, String id, TransactionListener listener, Step lastStep)
      throws Exception {
    ExtensionContext.of(factory)
        .resolveCaller()
        .registerTransactionListener(id, TransactionListener.class, () -> listener);
    try (Connection connection = database.getConnection()) {
      insertAfterCounting(connection, id);
    }
    redis.onCommit().xadd(id + ":stream", Map.of("order", id));
    redis.onCommit().del(id + ":summary");
    redis.afterCommit().incr(id + ":notifications");
    getCache(factory, id).evict("evicted");
    getCache(factory, id).get("filled", _ -> "new");
    lastStep.run();
  }

  public void deleteSummary(DataSource database, String id) throws SQLException {
    try (Connection connection = database.getConnection()) {
      insertAfterCounting(connection, id);
    }
    redis.onCommit().del(id + ":summary");
  }

  /** Fails the caller's transaction as a JPA flush does, before any resource is asked to commit. */
  public void registerFailingFlush() throws Exception {
    manager
        .getTransaction()
        .registerSynchronization(
            new Synchronization() {
              @Override
              public void beforeCompletion() {
                throw new IllegalStateException("the flush failed");
              }

              @Override
              public void afterCompletion(int status) {}
            });
  }

  static Cache<String> getCache(RedisConnectionFactory factory, String id) {
    return factory.toolkit().cache(id, Codec.STRING, Duration.ofHours(1));
  }

  /** Of two serializable transactions that overlap in this, the second to commit fails. */
  static void insertAfterCounting(Connection connection, String id) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET TRANSACTION ISOLATION LEVEL SERIALIZABLE");
      statement.execute("INSERT INTO orders SELECT '" + id + "', count(*) FROM orders");
    }
  }
}
