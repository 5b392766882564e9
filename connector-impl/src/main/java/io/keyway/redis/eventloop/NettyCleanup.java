package io.keyway.redis.eventloop;

import io.netty.buffer.ByteBufAllocator;
import io.netty.util.concurrent.FastThreadLocal;
import java.util.List;
import java.util.Properties;
import java.util.function.Supplier;

/** Keeps Netty from leaving behind what would pin its class loader after an undeploy. */
final class NettyCleanup {
  /** In redis.rar this name is relocated with the rest of Netty, so it concerns only our copy. */
  private static final String FLIGHT_RECORDER_EVENTS = "io.netty.jfr.enabled";

  private NettyCleanup() {}

  /**
   * Loads Netty's allocators. They leave a listener with the JDK's flight recorder permanently,
   * unless their events are switched off at that moment.
   */
  static void loadNetty() {
    Properties system = System.getProperties();
    synchronized (system) {
      boolean ours = system.putIfAbsent(FLIGHT_RECORDER_EVENTS, "false") == null;
      try {
        callAndRemoveThreadLocals(() -> List.of(ByteBufAllocator.DEFAULT, Buffers.ALLOCATOR));
      } finally {
        if (ours) {
          system.remove(FLIGHT_RECORDER_EVENTS);
        }
      }
    }
  }

  /** Runs Netty's code on a thread that is not ours, and that will outlive us. */
  private static <T> T callAndRemoveThreadLocals(Supplier<T> work) {
    boolean hadNone = !hasThreadLocals();
    try {
      return work.get();
    } finally {
      if (hadNone) {
        removeThreadLocals();
      }
    }
  }

  /** True on the threads of an application that shares our copy of Netty. */
  static boolean hasThreadLocals() {
    return FastThreadLocal.size() > 0;
  }

  static void removeThreadLocals() {
    FastThreadLocal.removeAll();
  }
}
