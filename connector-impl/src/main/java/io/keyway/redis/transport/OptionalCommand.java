package io.keyway.redis.transport;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.keyway.redis.config.Address;
import io.keyway.redis.eventloop.SharedRegistry;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Caches a server's rejection of a non-essential command, and logs it once. */
final class OptionalCommand {
  private static final System.Logger LOG = SafeLogger.getLogger(OptionalCommand.class.getName());

  /** An ACL can change, and another server can take the address. */
  private static final long REJECTION_TTL_NANOS = MINUTES.toNanos(10);

  /** One warning covers all nodes of a deployment, and all clients of it. */
  private record WarningKey(String command, List<Address> deployment)
      implements SharedRegistry.Key<AtomicBoolean> {}

  private final SharedRegistry registry;
  private final WarningKey warningKey;
  private final String name;
  private final String consequence;
  private volatile Deadline rejectionExpiry = Deadline.after(0);

  OptionalCommand(
      SharedRegistry registry, List<Address> deployment, String name, String consequence) {
    this.registry = registry;
    this.warningKey = new WarningKey(name, deployment);
    this.name = name;
    this.consequence = consequence;
  }

  boolean shouldSend() {
    Deadline last = rejectionExpiry;
    return last.nanos() == 0 || last.remainingNanos() <= 0;
  }

  void recordRejection(Address server, String errorReply) {
    rejectionExpiry = Deadline.after(REJECTION_TTL_NANOS);
    if (registry.getOrCreate(warningKey, AtomicBoolean::new).compareAndSet(false, true)) {
      LOG.log(
          Level.WARNING,
          "%s refuses %s, so %s. It answered: %s".formatted(server, name, consequence, errorReply));
    }
  }
}
