package io.keyway.redis.leaks;

import io.netty.util.ResourceLeakDetector;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Keeps Netty's leak reports for {@link BufferLeakCheck}. The pom names it to Netty. */
public final class RecordingLeakDetector<T> extends ResourceLeakDetector<T> {
  static final Queue<String> REPORTS = new ConcurrentLinkedQueue<>();

  public RecordingLeakDetector(Class<?> type, int samplingInterval) {
    super(type, samplingInterval);
  }

  /** Netty looks for this constructor too. */
  public RecordingLeakDetector(Class<?> type, int samplingInterval, long maxActive) {
    this(type, samplingInterval);
  }

  @Override
  protected boolean needReport() {
    return true;
  }

  @Override
  protected void reportTracedLeak(String type, String records) {
    REPORTS.add(type + records);
  }

  @Override
  protected void reportUntracedLeak(String type) {
    REPORTS.add(type);
  }
}
