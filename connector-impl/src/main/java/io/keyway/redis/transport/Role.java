package io.keyway.redis.transport;

/** What an endpoint's server is expected to be. The handshake checks it. */
public enum Role {
  /** A server on its own, which may be a replica. */
  STANDALONE("standalone"),
  /** Any node of a cluster. If it is a replica, it redirects every command with a key. */
  CLUSTER_PRIMARY("cluster"),
  /** A node of a cluster that is asked to serve reads of its primary's slots. */
  CLUSTER_REPLICA("cluster"),
  SENTINEL("sentinel"),
  /** The server that the sentinels name as the primary. It must say so itself. */
  MONITORED_PRIMARY("standalone"),
  /** A server that the sentinels name as a replica. Reads stay right if it is promoted. */
  MONITORED_REPLICA("standalone");

  /** As HELLO and INFO spell it, and as {@code topology} does. */
  final String mode;

  Role(String mode) {
    this.mode = mode;
  }
}
