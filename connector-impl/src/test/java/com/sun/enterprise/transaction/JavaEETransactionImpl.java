package com.sun.enterprise.transaction;

import java.util.function.LongSupplier;

/** Has the name and the accessor of GlassFish's transaction key. */
public record JavaEETransactionImpl(LongSupplier startMillis) {
  public long getStartTime() {
    return startMillis.getAsLong();
  }
}
