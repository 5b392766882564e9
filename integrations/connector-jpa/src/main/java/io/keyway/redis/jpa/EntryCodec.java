package io.keyway.redis.jpa;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Encodes one region's values behind a fingerprint of their mapping. Any failure is a miss. */
final class EntryCodec {
  private static final System.Logger LOG = System.getLogger(RedisRegionFactory.class.getName());

  private final ValueCodec values;
  private final String description;
  private final LongSupplier fingerprintSupplier;
  private final AtomicBoolean warningLogged = new AtomicBoolean();

  /** Computed at first use, since regions are built before the mappings. */
  private volatile @Nullable Long fingerprint;

  EntryCodec(ValueCodec values, String description, LongSupplier fingerprintSupplier) {
    this.values = values;
    this.description = description;
    this.fingerprintSupplier = fingerprintSupplier;
  }

  byte @Nullable [] encode(Object value) {
    long header = getFingerprint();
    try {
      return values.encode(header, value);
    } catch (IllegalArgumentException e) {
      logNotCached(String.valueOf(e.getMessage()));
      return null;
    }
  }

  @Nullable Object decode(byte @Nullable [] bytes) {
    if (bytes == null || bytes.length < Long.BYTES) {
      return null;
    }
    ByteBuffer input = ByteBuffer.wrap(bytes);
    if (input.getLong() != getFingerprint()) {
      return null;
    }
    try {
      return values.decode(input);
    } catch (RuntimeException e) { // Its message may quote the value.
      logNotCached("a stored value cannot be decoded: " + e.getClass().getName());
      return null;
    }
  }

  void logNotCached(String cause) {
    if (warningLogged.compareAndSet(false, true)) {
      LOG.log(
          System.Logger.Level.WARNING,
          "A value of " + description + " is not cached (logged once): " + cause);
    }
  }

  private long getFingerprint() {
    Long current = fingerprint;
    if (current == null) {
      current = fingerprintSupplier.getAsLong();
      fingerprint = current;
    }
    return current;
  }
}
