package io.keyway.redis.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.HashMap;
import java.util.Map;

/** What this JVM has consumed up to one moment, the client's own threads included. */
record ResourceUsage(long cpuNanos, Map<Long, Long> allocatedByThread) {
  private static final ThreadMXBean THREADS =
      ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
  private static final OperatingSystemMXBean SYSTEM =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

  static ResourceUsage now() {
    long[] ids = THREADS.getAllThreadIds();
    long[] bytes = THREADS.getThreadAllocatedBytes(ids);
    Map<Long, Long> allocated = new HashMap<>();
    for (int i = 0; i < ids.length; i++) {
      allocated.put(ids[i], bytes[i]);
    }
    return new ResourceUsage(SYSTEM.getProcessCpuTime(), allocated);
  }

  static long cpuNanosOf(Thread thread) {
    return THREADS.getThreadCpuTime(thread.threadId());
  }

  static long liveHeapBytes() {
    ManagementFactory.getMemoryMXBean().gc();
    // The collector's own figure, since running callers refill the heap at once.
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }

  long allocatedSince(ResourceUsage earlier) {
    return allocatedByThread.entrySet().stream()
        .mapToLong(thread ->
            thread.getValue() - earlier.allocatedByThread.getOrDefault(thread.getKey(), 0L))
        .filter(bytes -> bytes > 0)
        .sum();
  }
}
