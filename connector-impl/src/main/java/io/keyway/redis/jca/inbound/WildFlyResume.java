package io.keyway.redis.jca.inbound;

/**
 * WildFly boots suspended, and activates the beans of its deployments only as it resumes. A failure
 * there fails no deployment: it terminates the server, with every other application.
 *
 * <p>There is no earlier point at which to reject a bean, since WildFly swallows what a spec's
 * setters throw. Nor does it tell an adapter why it activates one, so this class inspects the call
 * stack.
 */
final class WildFlyResume {
  private WildFlyResume() {}

  /** Returns whether the calling thread is in such a resume. */
  static boolean isInProgress() {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(WildFlyResume::isEjbResumeFrame));
  }

  private static boolean isEjbResumeFrame(StackWalker.StackFrame frame) {
    return frame.getClassName().startsWith("org.jboss.as.ejb3.")
        && frame.getMethodName().equals("resume");
  }
}
