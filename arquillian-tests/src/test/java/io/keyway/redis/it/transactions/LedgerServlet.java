package io.keyway.redis.it.transactions;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.keyway.redis.RedisConnectionFactory;
import jakarta.annotation.Resource;
import jakarta.enterprise.concurrent.ManagedExecutorService;
import jakarta.inject.Inject;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.TransactionManager;
import java.util.concurrent.Future;

/** The {@link Ledger} on the default factory, for a test outside the server: ACTION/BOOK/ID. */
@WebServlet("/*")
public class LedgerServlet extends HttpServlet {
  @Inject Ledger ledger;
  @Inject RedisConnectionFactory redis;
  @Resource ManagedExecutorService executor;

  @Resource(lookup = "java:/TransactionManager")
  TransactionManager manager;

  private volatile BlockingXaResource pause;
  private volatile Future<?> paused;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws ServletException {
    try {
      response.getWriter().print(handleAction(request.getPathInfo().substring(1).split("/", -1)));
    } catch (Exception e) {
      throw new ServletException(e);
    }
  }

  private Object handleAction(String[] path) throws Exception {
    switch (path[0]) {
      case "create" -> ledger.createTable();
      case "pause-before-decision" -> transferUntil(true, path[1]);
      case "pause-after-decision" -> transferUntil(false, path[1]);
      case "resume" -> {
        pause.released.complete(null);
        paused.get(1, MINUTES);
      }
      case "transfer" -> {
        return tryTransfer(path[1], Integer.parseInt(path[2]));
      }
      case "ids" -> {
        return String.join(" ", ledger.ids(path[1]));
      }
      case "in-doubt" -> {
        return ledger.inDoubt();
      }
      default -> throw new IllegalArgumentException(path[0]);
    }
    return "ok";
  }

  private String tryTransfer(String book, int id) {
    try {
      ledger.transfer(redis, book, id);
      return "committed";
    } catch (Exception e) {
      return "failed";
    }
  }

  /** Starts transfer 7, and returns when its commit has paused. */
  private void transferUntil(boolean beforeDecision, String book) throws Exception {
    pause = new BlockingXaResource(beforeDecision);
    paused =
        executor.submit(() ->
            ledger.inNewTransaction(() -> {
              if (beforeDecision) {
                ledger.transfer(redis, book, 7);
                return manager.getTransaction().enlistResource(pause);
              }
              manager.getTransaction().enlistResource(pause);
              return ledger.transfer(redis, book, 7);
            }));
    pause.reached.get(1, MINUTES);
  }
}
