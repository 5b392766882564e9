package io.keyway.redis.jca.work;

import jakarta.resource.spi.work.Work;
import jakarta.resource.spi.work.WorkException;
import jakarta.resource.spi.work.WorkListener;
import jakarta.resource.spi.work.WorkManager;

/** Submits work to the container's work manager. */
public class WorkScheduler {
  final WorkManager workManager;

  WorkScheduler(WorkManager workManager) {
    this.workManager = workManager;
  }

  public static WorkScheduler of(WorkManager workManager) {
    return IronJacamarScheduler.supports(workManager)
        ? new IronJacamarScheduler(workManager)
        : new WorkScheduler(workManager);
  }

  /** Schedules {@code work}, and reports its rejection or completion to {@code listener}. */
  void schedule(Work work, WorkListener listener) throws WorkException {
    workManager.scheduleWork(work, WorkManager.INDEFINITE, null, listener);
  }

  /** Called after the adapter has stopped. */
  public void onAdapterStopped() {}
}
