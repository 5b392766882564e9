package io.keyway.redis.consumer;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.Codec;
import io.keyway.redis.messaging.StreamMessage;
import io.keyway.redis.spi.StreamSender;

/**
 * Decides whether a typed message has outlived its time to live. It compares the time in the
 * entry's id with the Redis server's clock, so the clocks of senders and consumers do not matter.
 */
final class ExpiryCheck {
  /** The server's time minus this JVM's monotonic time. It errs low, so nothing expires early. */
  private volatile long clockOffsetMillis;

  /** Takes the server's time from a reply that has just arrived. Call it before the first check. */
  void setServerTime(long epochMillis) {
    clockOffsetMillis = epochMillis - NANOSECONDS.toMillis(System.nanoTime()) - 1;
  }

  boolean isExpired(ConsumedEntry entry) {
    StreamMessage message = entry.message();
    byte[] timeToLive =
        message == null ? null : message.field(StreamSender.TIME_TO_LIVE_FIELD, Codec.BYTES);
    if (timeToLive == null) {
      return false;
    }
    try {
      // Not the message's id: a replayed dead letter gets its time to live again.
      long addedMillis = Long.parseLong(entry.id(), 0, entry.id().indexOf('-'), 10);
      long ageMillis = NANOSECONDS.toMillis(System.nanoTime()) + clockOffsetMillis - addedMillis;
      return ageMillis > Long.parseLong(new String(timeToLive, US_ASCII));
    } catch (NumberFormatException _) {
      return false; // Another program wrote the entry, and delivering it loses nothing.
    }
  }
}
