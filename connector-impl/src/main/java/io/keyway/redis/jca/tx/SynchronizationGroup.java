package io.keyway.redis.jca.tx;

import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The synchronizations of all factories and logins in one transaction. Servers call them in
 * different orders, so whichever completes last triggers every listener's {@code
 * afterAllListeners}.
 */
final class SynchronizationGroup {
  private final Queue<CompletionSynchronization> completed = new ConcurrentLinkedQueue<>();
  private final AtomicInteger pendingCount = new AtomicInteger();

  /**
   * Registers {@code synchronization} with the thread's transaction.
   *
   * @throws IllegalStateException if the transaction is not active
   */
  static void register(
      TransactionSynchronizationRegistry registry, CompletionSynchronization synchronization) {
    var group = (SynchronizationGroup) registry.getResource(SynchronizationGroup.class);
    if (group == null) {
      group = new SynchronizationGroup();
      registry.putResource(SynchronizationGroup.class, group);
    }
    // Counted first, since a timeout can complete the transaction on another thread.
    group.pendingCount.incrementAndGet();
    try {
      registry.registerInterposedSynchronization(new Member(group, synchronization));
    } catch (RuntimeException e) {
      group.countCompletion();
      throw e;
    }
  }

  private void countCompletion() {
    if (pendingCount.decrementAndGet() == 0 && hasListeners()) {
      CompletableFuture<?> writesEnded =
          CompletableFuture.allOf(
              completed.stream()
                  .map(member -> member.writes.getRequiredBlockEnd())
                  .toArray(CompletableFuture<?>[]::new));
      for (var member = completed.poll(); member != null; member = completed.poll()) {
        member.notifyAfterAllListeners(writesEnded);
      }
    }
  }

  private boolean hasListeners() {
    for (CompletionSynchronization member : completed) {
      if (member.hasListeners()) {
        return true;
      }
    }
    return false;
  }

  private record Member(SynchronizationGroup group, CompletionSynchronization delegate)
      implements Synchronization {
    @Override
    public void beforeCompletion() {
      delegate.beforeCompletion();
    }

    @Override
    public void afterCompletion(int status) {
      try {
        delegate.afterCompletion(status);
      } finally {
        group.completed.add(delegate);
        group.countCompletion();
      }
    }
  }
}
