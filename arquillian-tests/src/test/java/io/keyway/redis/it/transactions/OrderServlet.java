package io.keyway.redis.it.transactions;

import static javax.transaction.xa.XAResource.XA_OK;

import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.spi.TransactionListener.Outcome;
import jakarta.annotation.Resource;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.TransactionManager;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import javax.sql.DataSource;
import javax.transaction.xa.XAException;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * The {@link OrderBean}, for a test outside the server: ACTION/DATASOURCE/ID or is-cached/KEY/ID.
 */
@WebServlet("/*")
public class OrderServlet extends HttpServlet {
  @Inject OrderBean orders;
  @Inject RedisConnectionFactory factory;

  @Resource(lookup = "java:/TransactionManager")
  TransactionManager manager;

  @Resource(lookup = TransactionLevelFactories.PREFIX + "xa")
  RedisConnectionFactory xaFactory;

  @Resource(lookup = "java:app/jdbc/xa")
  DataSource xa;

  @Resource(lookup = "java:app/jdbc/non-xa")
  DataSource nonXa;

  /** Responds with the listener's outcomes, and with the chain of exceptions if there is one. */
  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    String[] path = request.getPathInfo().substring(1).split("/", -1);
    if (path[0].equals("is-cached")) {
      response.getWriter().print(isCached(path[2], path[1]));
      return;
    }
    List<Outcome> outcomes = new ArrayList<>();
    List<Throwable> failures = new ArrayList<>();
    try {
      DataSource database = path[1].equals("xa") ? xa : nonXa;
      String id = path[2];
      switch (path[0]) {
        case "fill" -> OrderBean.getCache(factory, id).get("evicted", _ -> "old");
        case "delete" -> orders.deleteSummary(database, id);
        default -> orders.placeOrder(database, id, outcomes::add, () -> runStep(path[0], id));
      }
    } catch (Exception e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        failures.add(cause);
      }
    }
    response.getWriter().print(outcomes + " " + failures);
  }

  private boolean isCached(String id, String key) {
    try {
      OrderBean.getCache(factory, id)
          .get(
              key,
              _ -> {
                throw new NoSuchElementException(key);
              });
      return true;
    } catch (NoSuchElementException _) {
      return false;
    }
  }

  private void runStep(String action, String id) throws Exception {
    switch (action) {
      case "place" -> {}
      case "write-at-xa" -> {
        xaFactory.redis().onCommit().del(id + ":xa-summary");
        xaFactory.redis().onCommit().incr(id + ":xa-counter");
      }
      case "conflict" -> commitConflictingOrder();
      case "fail-flush" -> orders.registerFailingFlush();
      case "fail-prepare" -> enlistResource(XAException.XA_RBROLLBACK, XA_OK);
      case "heuristic-rollback" -> enlistResource(XA_OK, XAException.XA_HEURRB);
      case "two-phase" -> enlistResource(XA_OK, XA_OK);
      default -> throw new IllegalArgumentException(action);
    }
  }

  private void commitConflictingOrder() throws SQLException {
    PGSimpleDataSource unmanaged = new PGSimpleDataSource();
    unmanaged.setUrl(getServletContext().getInitParameter("url"));
    try (Connection connection = unmanaged.getConnection()) {
      connection.setAutoCommit(false);
      OrderBean.insertAfterCounting(connection, "conflicting");
      connection.commit();
    }
  }

  private void enlistResource(int prepareCode, int commitCode) throws Exception {
    manager.getTransaction().enlistResource(new FailingXaResource(prepareCode, commitCode));
  }
}
