package io.keyway.redis.config;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An address as written in a setting: a host, with or without a port. */
record ConfiguredAddress(String host, @Nullable Integer port) {
  /** A bare IPv6 address has several colons, so it does not match and has no port. */
  private static final Pattern WITH_PORT = Pattern.compile("(\\[.*]|[^:]*):([^:]*)");

  static ConfiguredAddress parse(String rawValue) {
    String text = rawValue.strip();
    Matcher parts = WITH_PORT.matcher(text);
    if (!parts.matches()) {
      return new ConfiguredAddress(ValueParsers.parseHost(text), null);
    }
    String host = ValueParsers.parseHost(parts.group(1));
    try {
      return new ConfiguredAddress(host, ValueParsers.parsePort(parts.group(2)));
    } catch (ValueParsers.InvalidValueException e) {
      throw new ValueParsers.InvalidValueException("has a port that " + e.getMessage());
    }
  }

  Address withDefaultPort(int defaultPort) {
    return new Address(host, port == null ? defaultPort : port);
  }

  @Override
  public String toString() {
    return port == null ? host : new Address(host, port).toString();
  }
}
