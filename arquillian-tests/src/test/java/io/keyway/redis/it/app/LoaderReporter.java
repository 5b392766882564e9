package io.keyway.redis.it.app;

import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.annotation.WebListener;

/**
 * Stores its application's class loader in a system property, for the {@link JvmInspectorServlet}.
 */
@WebListener
public class LoaderReporter implements ServletContextListener {
  public static final String PROPERTY = "keyway.test.loader";

  /** Returns whether the thread has this application's loader, which Liberty wraps in another. */
  public static boolean isContextLoader() {
    try {
      ClassLoader loader = Thread.currentThread().getContextClassLoader();
      return Class.forName(LoaderReporter.class.getName(), false, loader) == LoaderReporter.class;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  @Override
  public void contextInitialized(ServletContextEvent event) {
    System.getProperties().put(PROPERTY, getClass().getClassLoader());
  }
}
