package io.keyway.redis.config;

/**
 * Where a server listens.
 *
 * @param host a name, which is not resolved here, or an IP address without brackets
 * @param port the TCP port
 */
public record Address(String host, int port) {
  /** Returns a named placeholder for a server whose address has not been discovered yet. */
  public static Address unknown(String name) {
    return new Address(name, 0);
  }

  public boolean isKnown() {
    return port != 0;
  }

  /** Returns {@code host:port}, with an IPv6 address in brackets. */
  @Override
  public String toString() {
    if (!isKnown()) {
      return host;
    }
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
