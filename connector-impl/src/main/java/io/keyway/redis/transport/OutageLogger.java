package io.keyway.redis.transport;

import io.keyway.redis.config.Address;
import io.keyway.redis.eventloop.SharedRegistry;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.DocumentedLoggers;
import io.keyway.redis.util.Failure;
import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.SequencedMap;

/**
 * Logs the start and end of each server outage once, across all clients, logins and sockets. It
 * outlives the clients, since a container discards those that cannot connect.
 *
 * <p>It covers only sockets for calls. Subscriptions and sentinels log their own disconnects.
 */
final class OutageLogger {
  private static final System.Logger LOG = DocumentedLoggers.OUTAGES;

  /** A cluster's replaced nodes never come back. */
  private static final int MAX_SERVERS = 1024;

  /** When each outage began, oldest first. Guarded by this. */
  private final SequencedMap<Address, Long> startNanosByServer = new LinkedHashMap<>();

  private record RegistryKey() implements SharedRegistry.Key<OutageLogger> {}

  static OutageLogger getShared(SharedRegistry registry) {
    return registry.getOrCreate(new RegistryKey(), OutageLogger::new);
  }

  /** Stops waiting for a server that another has replaced. */
  synchronized void discardOutage(Address server) {
    startNanosByServer.remove(server);
  }

  synchronized void logOutageStart(Address server, Failure cause) {
    if (startNanosByServer.putIfAbsent(server, System.nanoTime()) == null) {
      LOG.log(Level.WARNING, "Redis is unreachable, and calls to it fail: " + cause.message());
    }
    if (startNanosByServer.size() > MAX_SERVERS) {
      discardOutage(startNanosByServer.firstEntry().getKey());
    }
  }

  synchronized void logOutageEnd(Address server) {
    Long startNanos = startNanosByServer.remove(server);
    if (startNanos != null) {
      String outage = Deadline.format(System.nanoTime() - startNanos);
      LOG.log(Level.INFO, "Redis at " + server + " is reachable again after " + outage);
    }
  }
}
