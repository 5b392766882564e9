package io.keyway.redis.config;

import static java.util.stream.Collectors.joining;

import java.util.HashMap;
import java.util.Map;

/** Turns the addresses that servers announce into those by which this machine reaches them. */
public record AddressMap(Map<ConfiguredAddress, ConfiguredAddress> targets) {
  static AddressMap parse(String text) {
    Map<ConfiguredAddress, ConfiguredAddress> targets = new HashMap<>();
    if (!text.isEmpty()) {
      ValueParsers.splitEntries(text).forEach(entry -> addEntry(entry, targets));
    }
    return new AddressMap(Map.copyOf(targets));
  }

  private static void addEntry(String entry, Map<ConfiguredAddress, ConfiguredAddress> targets) {
    String[] sides = entry.split("=", -1);
    if (sides.length != 2) {
      throw new ValueParsers.InvalidValueException(
          "must be announced=reachable pairs separated by commas, such as 10.0.0.5:6379=cache-1:7000");
    }
    if (targets.put(ConfiguredAddress.parse(sides[0]), ConfiguredAddress.parse(sides[1])) != null) {
      throw new ValueParsers.InvalidValueException("maps one address twice");
    }
  }

  /**
   * Returns the address to connect to and to verify a certificate against. An entry for the host
   * and port takes precedence over one for the host alone, and a target without a port keeps the
   * announced one.
   */
  public Address apply(Address announced) {
    String host = ValueParsers.toLowerCase(announced.host());
    ConfiguredAddress target =
        targets.getOrDefault(
            new ConfiguredAddress(host, announced.port()),
            targets.get(new ConfiguredAddress(host, null)));
    return target == null ? announced : target.withDefaultPort(announced.port());
  }

  @Override
  public String toString() {
    return targets.entrySet().stream().map(Object::toString).sorted().collect(joining(","));
  }
}
