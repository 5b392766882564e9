package io.keyway.redis.it.sessions.persistence;

import jakarta.annotation.Resource;
import jakarta.enterprise.context.SessionScoped;
import jakarta.transaction.SystemException;
import jakarta.transaction.UserTransaction;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Has references to the server's resources, which are serialized with it. */
@SessionScoped
public class ResourceBean implements Serializable {
  private static final long serialVersionUID = 1L;

  @Resource private DataSource dataSource;
  @Resource private UserTransaction transaction;
  private int count;

  public int incrementCount() {
    try (Connection _ = dataSource.getConnection()) {
      transaction.getStatus();
      return ++count;
    } catch (SQLException | SystemException e) {
      throw new IllegalStateException(e);
    }
  }
}
