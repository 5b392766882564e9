package io.keyway.redis.it.typed;

import io.keyway.redis.messaging.TypedListener;
import jakarta.annotation.Resource;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Records each delivery in the database, with its node and whether its row was visible. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "stream", propertyValue = "attempts"),
      @ActivationConfigProperty(propertyName = "concurrency", propertyValue = "4"),
      @ActivationConfigProperty(propertyName = "claimAfter", propertyValue = "8s")
    })
public class RowCheckingBean implements TypedListener<Attempt> {
  private static final String INSERT =
      """
      INSERT INTO handled (cargo, number, node, has_row)
      VALUES (?1, ?2, ?3, EXISTS (SELECT * FROM sent WHERE cargo = ?1 AND number = ?2))
      """;

  @Resource(lookup = "java:/jdbc/ledger")
  DataSource database;

  @Override
  public void onMessage(Attempt attempt) {
    try (Connection connection = database.getConnection();
        PreparedStatement insert = connection.prepareStatement(INSERT)) {
      insert.setString(1, attempt.cargoId());
      insert.setInt(2, attempt.number());
      insert.setString(3, System.getProperty("jboss.tx.node.id"));
      insert.executeUpdate();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
