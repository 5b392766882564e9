package io.keyway.redis.it.typed;

import io.keyway.redis.cdi.RedisStream;
import io.keyway.redis.it.transactions.BlockingXaResource;
import io.keyway.redis.messaging.MessageSender;
import io.keyway.redis.messaging.SendOptions;
import jakarta.annotation.Resource;
import jakarta.inject.Inject;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.TransactionManager;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/**
 * Inserts attempts and sends them in one transaction. The attempt with number N has the ordering
 * key {@code firstKey + N % keyCount}. The parameter {@code end} is commit, rollback or block.
 */
@WebServlet("/send")
public class SendingServlet extends HttpServlet {
  @Resource(lookup = "java:/TransactionManager")
  TransactionManager manager;

  @Resource(lookup = "java:/jdbc/ledger")
  DataSource database;

  @Inject
  @RedisStream("attempts")
  MessageSender<Attempt> sender;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws ServletException {
    int firstKey = Integer.parseInt(request.getParameter("firstKey"));
    int keyCount = Integer.parseInt(request.getParameter("keyCount"));
    List<Attempt> attempts =
        IntStream.range(
                Integer.parseInt(request.getParameter("from")),
                Integer.parseInt(request.getParameter("to")))
            .mapToObj(n -> new Attempt(Integer.toString(firstKey + n % keyCount), n))
            .toList();
    try {
      sendInTransaction(attempts, request.getParameter("end"));
    } catch (Exception e) {
      throw new ServletException(e);
    }
  }

  /** Resources commit in the order of enlistment. */
  private void sendInTransaction(List<Attempt> attempts, String end) throws Exception {
    manager.begin();
    if (end.equals("block")) {
      insertRows(attempts);
      manager.getTransaction().enlistResource(new BlockingXaResource(false));
      sendMessages(attempts);
    } else {
      sendMessages(attempts);
      insertRows(attempts);
    }
    if (end.equals("rollback")) {
      manager.rollback();
    } else {
      manager.commit();
    }
  }

  private void sendMessages(List<Attempt> attempts) {
    attempts.forEach(attempt -> sender.send(attempt, SendOptions.orderingKey(attempt.cargoId())));
  }

  private void insertRows(List<Attempt> attempts) throws SQLException {
    try (Connection connection = database.getConnection();
        PreparedStatement insert = connection.prepareStatement("INSERT INTO sent VALUES (?, ?)")) {
      for (Attempt attempt : attempts) {
        insert.setString(1, attempt.cargoId());
        insert.setInt(2, attempt.number());
        insert.addBatch();
      }
      insert.executeBatch();
    }
  }
}
