package io.keyway.redis.config;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** The value of {@code host}. {@link Settings#addresses} completes it with the default port. */
public record HostList(List<ConfiguredAddress> entries) {
  static HostList parse(String text) {
    return new HostList(
        ValueParsers.splitEntries(text).map(ConfiguredAddress::parse).distinct().toList());
  }

  @Override
  public String toString() {
    return entries.stream().map(ConfiguredAddress::toString).collect(joining(","));
  }
}
