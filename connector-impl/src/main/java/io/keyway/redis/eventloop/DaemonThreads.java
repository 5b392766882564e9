package io.keyway.redis.eventloop;

/** Makes daemon threads that keep nothing of the application whose call happened to start them. */
public final class DaemonThreads {
  private DaemonThreads() {}

  /** Returns a thread that has yet to be started. */
  public static Thread create(String name, Runnable task) {
    return configure(
        Thread.ofPlatform().name(name).inheritInheritableThreadLocals(false).unstarted(task));
  }

  static Thread configure(Thread thread) {
    thread.setContextClassLoader(DaemonThreads.class.getClassLoader());
    thread.setDaemon(true);
    return thread;
  }
}
