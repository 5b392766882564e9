package io.keyway.redis.sessions.undertow;

import io.undertow.servlet.spec.HttpServletRequestImpl;
import io.undertow.servlet.spec.HttpSessionImpl;
import io.undertow.servlet.spec.ServletContextImpl;
import java.lang.StackWalker.Option;
import java.util.Set;

/**
 * Tells the container's calls from the application's. Weld, Elytron and Undertow call {@code
 * getSession(false)} in every request, and must get a session that is not loaded yet. For any other
 * caller the result must show whether the session exists.
 */
final class Callers {
  private static final StackWalker WALKER =
      StackWalker.getInstance(Set.of(Option.DROP_METHOD_INFO), 10);

  private static final Set<String> FORWARDING_CLASSES =
      Set.of(
          Callers.class.getName(),
          RedisSession.class.getName(),
          RedisSessionManager.class.getName(),
          HttpSessionImpl.class.getName(),
          HttpServletRequestImpl.class.getName(),
          ServletContextImpl.class.getName(),
          "jakarta.servlet.http.HttpServletRequestWrapper");

  private static final String ELYTRON = "org.wildfly.elytron.web.";

  private Callers() {}

  static boolean isContainer() {
    String caller = findCallerName();
    return caller.startsWith("org.jboss.weld.module.web.")
        || caller.startsWith(ELYTRON)
        || caller.startsWith("io.undertow.servlet.spec.")
        || caller.startsWith("org.wildfly.extension.undertow.deployment.");
  }

  static boolean isElytron() {
    return findCallerName().startsWith(ELYTRON);
  }

  private static String findCallerName() {
    return WALKER.walk(frames ->
        frames
            .map(StackWalker.StackFrame::getClassName)
            .filter(name -> !FORWARDING_CLASSES.contains(name))
            .findFirst()
            .orElse(""));
  }
}
