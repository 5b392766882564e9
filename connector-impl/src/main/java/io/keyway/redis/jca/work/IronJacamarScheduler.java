package io.keyway.redis.jca.work;

import static java.lang.invoke.MethodType.methodType;

import io.keyway.redis.util.SafeLogger;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.work.Work;
import jakarta.resource.spi.work.WorkException;
import jakarta.resource.spi.work.WorkListener;
import jakarta.resource.spi.work.WorkManager;
import java.lang.System.Logger.Level;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Schedules work on WildFly so that its threads do not retain the adapter's class loader.
 *
 * <p>They never exit, and each holds its first and its latest task on its stack. A task references
 * the adapter's class loader in three ways, and each reference is cleared here:
 *
 * <ul>
 *   <li>It holds the work and the listener, and every adapter object holds its class. So it gets a
 *       proxy that is made only of the JDK's and the container's classes, and whose reference to
 *       the adapter's objects is cleared when the work completes.
 *   <li>It holds the context class loader of the thread that scheduled it.
 *   <li>It holds the work manager, which holds the adapter even after that has stopped.
 * </ul>
 */
final class IronJacamarScheduler extends WorkScheduler {
  private static final System.Logger LOG =
      SafeLogger.getLogger(IronJacamarScheduler.class.getName());
  private static final String SET_ADAPTER = "setResourceAdapter";
  private static final ClassLoader CONTAINER_LOADER = Work.class.getClassLoader();
  private static final MethodHandle INVOKE = findInvoke();
  private static final MethodHandle NO_OP =
      MethodHandles.empty(INVOKE.type().dropParameterTypes(0, 1));

  IronJacamarScheduler(WorkManager workManager) {
    super(workManager);
  }

  static boolean supports(WorkManager workManager) {
    return Arrays.stream(workManager.getClass().getMethods())
        .anyMatch(method ->
            method.getName().equals(SET_ADAPTER)
                && method.getDeclaringClass().getName().startsWith("org.jboss."));
  }

  @Override
  void schedule(Work work, WorkListener listener) throws WorkException {
    Thread thread = Thread.currentThread();
    ClassLoader originalLoader = thread.getContextClassLoader();
    thread.setContextClassLoader(CONTAINER_LOADER);
    try {
      Object proxy = createDetachingProxy(work, listener);
      super.schedule((Work) proxy, (WorkListener) proxy);
    } finally {
      thread.setContextClassLoader(originalLoader);
    }
  }

  /**
   * The JDK defines the handler's class in the context class loader, which must not be the
   * adapter's.
   */
  private static Object createDetachingProxy(Work work, WorkListener listener) {
    MutableCallSite callSite = new MutableCallSite(NO_OP);
    InvocationHandler delegate =
        (_, method, arguments) -> {
          if (method.getName().equals("workCompleted")) {
            callSite.setTarget(NO_OP);
          }
          return method.invoke(
              method.getDeclaringClass() == WorkListener.class ? listener : work, arguments);
        };
    callSite.setTarget(INVOKE.bindTo(delegate));
    return Proxy.newProxyInstance(
        CONTAINER_LOADER,
        new Class<?>[] {Work.class, WorkListener.class},
        MethodHandleProxies.asInterfaceInstance(
            InvocationHandler.class, callSite.dynamicInvoker()));
  }

  @Override
  public void onAdapterStopped() {
    try {
      workManager
          .getClass()
          .getMethod(SET_ADAPTER, ResourceAdapter.class)
          .invoke(workManager, new @Nullable Object[] {null});
    } catch (ReflectiveOperationException e) {
      LOG.log(Level.WARNING, "the work manager may keep the classes of redis.rar in memory", e);
    }
  }

  private static MethodHandle findInvoke() {
    try {
      return MethodHandles.publicLookup()
          .findVirtual(
              InvocationHandler.class,
              "invoke",
              methodType(Object.class, Object.class, Method.class, Object[].class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("InvocationHandler.invoke", e);
    }
  }
}
