package io.keyway.redis.it.jpa;

import jakarta.annotation.Resource;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.PersistenceContext;
import jakarta.persistence.PersistenceUnit;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.UserTransaction;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Runs {@code /OPERATION/ID/REVISION} in a Jakarta transaction, and responds after its end. */
@WebServlet("/*")
public class ItemServlet extends HttpServlet {
  @PersistenceContext private EntityManager entityManager;
  @PersistenceUnit private EntityManagerFactory factory;
  @Resource private UserTransaction transaction;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws ServletException {
    String[] path = request.getPathInfo().split("/", -1);
    try {
      transaction.begin();
      Object result;
      try {
        result = runOperation(path[1], Long.parseLong(path[2]), Long.parseLong(path[3]));
      } catch (RuntimeException e) {
        transaction.rollback();
        throw e;
      }
      if (path[1].equals("rollback")) {
        transaction.rollback();
      } else {
        transaction.commit();
      }
      response.getWriter().print(result);
    } catch (Exception e) {
      throw new ServletException(e);
    }
  }

  private Object runOperation(String operation, long id, long revision) throws Exception {
    String update = "update Item set revision = ?1 where id = ?2";
    return switch (operation) {
      case "find" -> entityManager.find(Item.class, id).revision;
      case "query" -> queryRevision(id);
      case "insert" -> {
        Item item = new Item();
        item.id = id;
        entityManager.persist(item);
        yield 0;
      }
      case "update" -> {
        entityManager.find(Item.class, id).revision = revision;
        yield 0;
      }
      case "hql", "sql" ->
          (operation.equals("hql")
                  ? entityManager.createQuery(update)
                  : entityManager.createNativeQuery(update))
              .setParameter(1, revision)
              .setParameter(2, id)
              .executeUpdate();
      case "rollback" -> {
        entityManager.find(Item.class, id).revision = revision;
        entityManager.flush();
        entityManager.clear();
        yield Math.max(entityManager.find(Item.class, id).revision, queryRevision(id));
      }
      case "late-session" -> findAfterAnotherCommit(id, revision);
      case "entity-hits" -> readStatistic("getSecondLevelCacheHitCount");
      case "query-hits" -> readStatistic("getQueryCacheHitCount");
      default -> throw new IllegalArgumentException(operation);
    };
  }

  private long queryRevision(long id) {
    return entityManager
        .createQuery("select i.revision from Item i where i.id = :id", Long.class)
        .setParameter("id", id)
        .setHint("org.hibernate.cacheable", true)
        .getSingleResult();
  }

  /** Opens a session after another commit, in a transaction whose snapshot is older. */
  private long findAfterAnotherCommit(long id, long revision) throws Exception {
    entityManager.createQuery("select count(i) from Item i").getSingleResult();
    TransactionManager manager = findTransactionManager();
    var outer = manager.suspend();
    manager.begin();
    runOperation("update", id, revision);
    manager.commit();
    manager.resume(outer);
    try (EntityManager late = factory.createEntityManager()) {
      return late.find(Item.class, id).revision;
    }
  }

  @SuppressWarnings("BanJNDI") // A constant name.
  private static TransactionManager findTransactionManager() throws NamingException {
    return InitialContext.doLookup("java:/TransactionManager");
  }

  /** Reflection keeps Hibernate off the class path of the tests. */
  private Object readStatistic(String getter) throws ReflectiveOperationException {
    Class<?> factoryType = Class.forName("org.hibernate.SessionFactory");
    Object statistics = factoryType.getMethod("getStatistics").invoke(factory.unwrap(factoryType));
    return Class.forName("org.hibernate.stat.Statistics").getMethod(getter).invoke(statistics);
  }
}
