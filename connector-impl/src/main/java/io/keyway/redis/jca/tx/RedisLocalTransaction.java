package io.keyway.redis.jca.tx;

import io.keyway.redis.RedisException;
import io.keyway.redis.config.TransactionLevel;
import io.keyway.redis.jca.tx.write.WriteBuffer;
import jakarta.resource.NotSupportedException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.LocalTransactionException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** {@code transactionLevel=local}: applies a buffer as the transaction's one-phase resource. */
final class RedisLocalTransaction implements LocalTransaction {
  private final TransactionParticipant participant;
  private final AtomicReference<@Nullable WriteBuffer> current = new AtomicReference<>();

  RedisLocalTransaction(TransactionParticipant participant) {
    this.participant = participant;
  }

  @Override
  public void begin() throws ResourceException {
    if (!participant.hasLevel(TransactionLevel.LOCAL)) {
      throw new NotSupportedException(participant.describeLevelMismatch(TransactionLevel.LOCAL));
    }
    WriteBuffer buffer = participant.newBuffer();
    if (!current.compareAndSet(null, buffer)) {
      throw new LocalTransactionException("this connection's last transaction has not ended");
    }
    participant.bindToTransaction(buffer);
  }

  /**
   * A command that fails while the block runs does not fail the commit: the server would report a
   * rollback, and undo its other resources, while the block's other commands remain applied.
   */
  @Override
  public void commit() throws ResourceException {
    WriteBuffer buffer = current.getAndSet(null);
    if (buffer == null) {
      throw new LocalTransactionException("there is no transaction to commit");
    }
    try {
      participant.committer.commitInOnePhase(buffer);
    } catch (RedisException e) {
      throw new LocalTransactionException(e.getMessage(), e);
    }
  }

  @Override
  public void rollback() {
    WriteBuffer buffer = current.getAndSet(null);
    if (buffer != null) {
      buffer.drop();
    }
  }
}
