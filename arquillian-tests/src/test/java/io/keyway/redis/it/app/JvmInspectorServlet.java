package io.keyway.redis.it.app;

import static java.util.stream.Collectors.joining;

import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/**
 * Reports the threads, MBeans and class loaders of the server's JVM. It uses no class of Keyway, so
 * it outlives redis.rar.
 */
@WebServlet("/*")
public class JvmInspectorServlet extends HttpServlet {
  /** How many requests {@code /barrier} waits for. */
  public static final int BARRIER_PARTIES = 12;

  private static final CyclicBarrier BARRIER = new CyclicBarrier(BARRIER_PARTIES);
  private static final List<WeakReference<ClassLoader>> WATCHED = new CopyOnWriteArrayList<>();

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    String name = request.getParameter("name");
    Object result =
        switch (request.getPathInfo()) {
          case "/threads" -> listAdapterThreads();
          case "/mbeans" -> listMBeans("io.keyway");
          case "/jcache-mbeans" -> listMBeans("javax.cache:");
          case "/watch-adapter" -> trackLoader(lookUpDefaultFactory().getClass().getClassLoader());
          case "/watch-application" ->
              trackLoader((ClassLoader) System.getProperties().remove(name));
          case "/barrier" -> awaitBarrier();
          case "/retained" -> countRetainedLoaders();
          case "/property" -> System.getProperty(name);
          default -> throw new ServletException(request.getPathInfo());
        };
    response.getWriter().print(result);
  }

  /** Names the threads that are the adapter's, or are running its code. */
  private static String listAdapterThreads() {
    return Thread.getAllStackTraces().entrySet().stream()
        .filter(JvmInspectorServlet::isAdapterThread)
        .map(thread -> thread.getKey().getName())
        .collect(joining(", "));
  }

  private static boolean isAdapterThread(Map.Entry<Thread, StackTraceElement[]> thread) {
    return thread.getKey().getName().startsWith("keyway")
        || Arrays.stream(thread.getValue())
            .map(StackTraceElement::getClassName)
            .anyMatch(
                type -> type.startsWith("io.keyway.") && !type.startsWith("io.keyway.redis.it."));
  }

  private static List<String> listMBeans(String prefix) {
    return ManagementFactory.getPlatformMBeanServer().queryNames(null, null).stream()
        .map(Object::toString)
        .filter(name -> name.startsWith(prefix))
        .toList();
  }

  private static int trackLoader(ClassLoader loader) {
    WATCHED.add(new WeakReference<>(loader));
    return WATCHED.size();
  }

  private static int awaitBarrier() throws ServletException {
    try {
      return BARRIER.await(30, TimeUnit.SECONDS);
    } catch (InterruptedException | BrokenBarrierException | TimeoutException e) {
      throw new ServletException(e);
    }
  }

  private static long countRetainedLoaders() {
    System.gc();
    return WATCHED.stream().filter(loader -> !loader.refersTo(null)).count();
  }

  @SuppressWarnings("BanJNDI") // A constant name.
  private static Object lookUpDefaultFactory() throws ServletException {
    try {
      return InitialContext.doLookup("eis/redis");
    } catch (NamingException e) {
      throw new ServletException(e);
    }
  }
}
