package io.keyway.redis.it.transactions;

import io.keyway.redis.Pending;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import jakarta.annotation.PostConstruct;
import jakarta.ejb.Stateless;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

/**
 * Stores each transfer twice: as rows in H2, and in Redis as the list {@code BOOK:ids} and the
 * balances {@code BOOK:from} and {@code BOOK:to}. A transfer's id is also its amount.
 */
@Stateless
public class Ledger {
  private DataSource database;

  /** No name in {@code @Resource(lookup)} works on every server. */
  @PostConstruct
  @SuppressWarnings("BanJNDI") // A constant name.
  void findDatabase() {
    try {
      database = InitialContext.doLookup("jdbc/ledger");
    } catch (NamingException e) {
      throw new IllegalStateException(e);
    }
  }

  @TransactionAttribute(TransactionAttributeType.NOT_SUPPORTED)
  public void createTable() throws SQLException {
    update("CREATE TABLE IF NOT EXISTS transfers (book VARCHAR, id INT)");
  }

  public void insertRow(String book, int id) throws SQLException {
    update("INSERT INTO transfers VALUES (?, ?)", book, id);
  }

  /** Returns the balance of the receiver. */
  public Pending<Long> transfer(RedisConnectionFactory redis, String book, int id)
      throws SQLException {
    insertRow(book, id);
    try (RedisConnection connection = redis.getConnection()) {
      connection.onCommit().rpush(book + ":ids", Integer.toString(id));
      connection.onCommit().decrby(book + ":from", id);
      return connection.onCommit().incrby(book + ":to", id);
    }
  }

  @TransactionAttribute(TransactionAttributeType.REQUIRES_NEW)
  public <T> T inNewTransaction(Callable<T> work) throws Exception {
    return work.call();
  }

  /** Returns the ids in H2, in rising order. */
  public List<String> ids(String book) throws SQLException {
    List<String> ids = new ArrayList<>();
    try (Connection connection = database.getConnection();
        PreparedStatement query =
            connection.prepareStatement("SELECT id FROM transfers WHERE book = ? ORDER BY id")) {
      query.setString(1, book);
      try (ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          ids.add(rows.getString(1));
        }
      }
    }
    return ids;
  }

  /** Returns how many branches H2 has prepared and not finished. */
  public int inDoubt() throws SQLException {
    try (Connection connection = database.getConnection();
        PreparedStatement query =
            connection.prepareStatement("SELECT COUNT(*) FROM INFORMATION_SCHEMA.IN_DOUBT");
        ResultSet count = query.executeQuery()) {
      count.next();
      return count.getInt(1);
    }
  }

  private void update(String sql, Object... values) throws SQLException {
    try (Connection connection = database.getConnection();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      statement.executeUpdate();
    }
  }
}
