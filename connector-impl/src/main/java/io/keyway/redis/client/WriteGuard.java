package io.keyway.redis.client;

import io.keyway.redis.RedisException;
import io.keyway.redis.dispatch.Batch;
import io.keyway.redis.routing.CommandRequirements;
import io.keyway.redis.routing.CommandSpec.Trait;
import io.keyway.redis.util.Failure;

/** Rejects writes that a rollback of the caller's Jakarta transaction would not undo. */
final class WriteGuard {
  private WriteGuard() {}

  static void checkAllowed(CommandRequirements requirements, TransactionContext context) {
    if (requirements.has(Trait.WRITE) && context.rejectsWrites()) {
      throw Failure.refused(
          "a write inside a transaction would take effect at once, and outlast a rollback. Use"
              + " onCommit() to make it part of the transaction, or immediately() to run it now on"
              + " purpose. Scripts and unknown commands count as writes.");
    }
  }

  /** Called on sending, since the commands may have been queued before the transaction began. */
  static void checkAllowed(Batch batch, TransactionContext context) {
    try {
      checkAllowed(batch.requirements(), context);
    } catch (RedisException e) {
      batch.failFrom(0, Failure.of(e));
      throw e;
    }
  }
}
