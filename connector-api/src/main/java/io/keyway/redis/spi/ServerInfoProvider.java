package io.keyway.redis.spi;

import java.util.Optional;

/** A factory that reports its configured server, for connector-cdi's telemetry. */
public interface ServerInfoProvider {
  /**
   * Where a factory connects, as configured.
   *
   * @param host the first host: the server, a sentinel or a node of the cluster
   * @param port that host's port
   * @param database the number of the database
   */
  record Location(String host, int port, int database) {}

  /** Returns where it connects, or nothing if it has no URL. */
  Optional<Location> location();
}
