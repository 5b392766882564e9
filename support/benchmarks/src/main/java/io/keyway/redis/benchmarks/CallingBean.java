package io.keyway.redis.benchmarks;

import io.keyway.redis.benchmarks.Workload.Operation;
import jakarta.annotation.Resource;
import jakarta.ejb.Stateless;
import jakarta.transaction.RollbackException;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionManager;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import javax.transaction.xa.XAResource;

/**
 * The bean through which every client is called. Like most beans it names no transaction attribute,
 * so the container begins and commits a transaction around each call.
 */
@Stateless
@SuppressWarnings("NullAway.Init") // The container injects the field.
public class CallingBean {
  /** Votes to commit, and does nothing else. Being a proxy, it is serialized into the log. */
  @SuppressWarnings("ReferenceEquality") // The handler implements equals() as identity.
  private static final XAResource IDLE_RESOURCE =
      (XAResource)
          Proxy.newProxyInstance(
              CallingBean.class.getClassLoader(),
              new Class<?>[] {XAResource.class},
              (InvocationHandler & Serializable)
                  (self, method, arguments) ->
                      switch (method.getName()) {
                        case "equals" -> self == arguments[0];
                        case "toString" -> "idle resource";
                        case "isSameRM", "setTransactionTimeout" -> false;
                        default -> XAResource.XA_OK;
                      });

  @Resource(lookup = "java:/TransactionManager")
  TransactionManager manager;

  /** As {@link #run}, beside another resource, without which XA would commit in one phase. */
  public void runBesideAnotherResource(Operation operation, int iteration) {
    try {
      manager.getTransaction().enlistResource(IDLE_RESOURCE);
    } catch (RollbackException | SystemException e) {
      throw new IllegalStateException(e);
    }
    operation.run(iteration);
  }

  /** Gets a connection, runs and closes it, all inside the bean. */
  public void run(Operation operation, int iteration) {
    operation.run(iteration);
  }
}
