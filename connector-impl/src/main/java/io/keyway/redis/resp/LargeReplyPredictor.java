package io.keyway.redis.resp;

import io.keyway.redis.Command;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * Predicts that a reply is large if the last one to a similar command was: the same name, and the
 * same key up to its last colon. A wrong prediction costs only latency. It is thread-safe.
 */
public final class LargeReplyPredictor {
  private static final int SLOT_COUNT = 256;
  private static final int MAX_PREFIX_BYTES = 256;

  /** The signatures of commands with large replies. Zero marks an empty slot. */
  private final AtomicIntegerArray signatures = new AtomicIntegerArray(SLOT_COUNT);

  /** False until the first large reply, so that most applications never compute a signature. */
  private volatile boolean active;

  public boolean predictsLargeReply(Command<?> command) {
    if (!active) {
      return false;
    }
    int signature = computeSignature(command);
    return signatures.get(getSlot(signature)) == signature;
  }

  public void recordReply(Command<?> command, boolean large) {
    if (large) {
      int signature = computeSignature(command);
      signatures.set(getSlot(signature), signature);
      active = true;
    } else if (active) {
      int signature = computeSignature(command);
      if (signatures.get(getSlot(signature)) == signature) {
        signatures.set(getSlot(signature), 0);
      }
    }
  }

  private static int getSlot(int signature) {
    return (signature >>> 1) % SLOT_COUNT;
  }

  private static int computeSignature(Command<?> command) {
    int hash = command.name().hashCode();
    int prefixHash = 0;
    byte[] key = command.size() > 1 ? command.argument(1) : new byte[0];
    for (int i = 0; i < Math.min(key.length, MAX_PREFIX_BYTES); i++) {
      hash = 31 * hash + key[i];
      prefixHash = key[i] == ':' ? hash : prefixHash;
    }
    return (prefixHash == 0 ? hash : prefixHash) << 1 | 1;
  }
}
