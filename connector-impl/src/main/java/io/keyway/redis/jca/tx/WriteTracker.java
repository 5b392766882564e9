package io.keyway.redis.jca.tx;

import io.keyway.redis.jca.tx.write.WriteBuffer;
import java.util.IdentityHashMap;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Collects the {@code onCommit()} writes that one thread makes during a call, in any transaction
 * and through any factory, so that their result can be awaited. It is not thread-safe.
 */
public final class WriteTracker {
  private static final ScopedValue<WriteTracker> CURRENT = ScopedValue.newInstance();
  private static final CompletableFuture<@Nullable Throwable> NO_FAILURE =
      CompletableFuture.completedFuture(null);

  /** For each buffer, a future that is incomplete while it awaits a retry. */
  private final IdentityHashMap<WriteBuffer, CompletableFuture<?>> buffers =
      new IdentityHashMap<>(2);

  /** Runs {@code call}, and tracks its writes in place of those of the previous call. */
  public <T extends @Nullable Object> T track(Supplier<T> call) {
    buffers.clear();
    return ScopedValue.where(CURRENT, this).call(call::get);
  }

  /** Records a buffer that has its result when its transaction has completed. */
  static void recordWrite(WriteBuffer buffer) {
    recordWrite(buffer, NO_FAILURE);
  }

  static void recordWrite(WriteBuffer buffer, CompletableFuture<?> lastAttemptEnd) {
    if (CURRENT.isBound()) {
      CURRENT.get().buffers.put(buffer, lastAttemptEnd);
    }
  }

  /** Returns a future of the failure of any write that was not rolled back, or of null. */
  public CompletableFuture<@Nullable Throwable> getResult() {
    if (buffers.isEmpty()) {
      return NO_FAILURE;
    }
    var tracked = buffers.keySet().stream().toList();
    return CompletableFuture.allOf(buffers.values().toArray(CompletableFuture<?>[]::new))
        .<@Nullable Throwable>thenApply(_ ->
            tracked.stream()
                .map(WriteBuffer::findFailure)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null));
  }
}
