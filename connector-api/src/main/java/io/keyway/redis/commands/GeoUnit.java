package io.keyway.redis.commands;

import java.util.Locale;

/** A unit of distance. */
public enum GeoUnit {
  /** Metres. */
  M,
  /** Kilometres. */
  KM,
  /** Feet. */
  FT,
  /** Miles. */
  MI;

  /** Redis 6.2 accepts the units in lower case only. */
  String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
