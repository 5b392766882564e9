package io.keyway.redis.jca.monitor;

import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** A read-only attribute, of a JDK type so that every console can display it. */
record MonitoredAttribute(String name, String description, Class<?> type, Supplier<Object> value) {
  static MonitoredAttribute number(String name, String description, LongSupplier value) {
    return new MonitoredAttribute(name, description, long.class, value::getAsLong);
  }

  static MonitoredAttribute text(String name, String description, Supplier<String> value) {
    return new MonitoredAttribute(name, description, String.class, value::get);
  }
}
