package io.keyway.redis.jcache.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A message of jcache-events.lua.
 *
 * @param ttlMillis the entry's PTTL after the change
 * @param value the new value, or the removed one
 */
@SuppressWarnings("ArrayRecordComponent")
record EntryChange(
    Type type,
    String origin,
    long ttlMillis,
    String redisKey,
    byte[] value,
    byte @Nullable [] previous) {
  /** The whole message that follows a clear. */
  private static final String CLEARED = "CLEARED";

  enum Type {
    CREATED,
    UPDATED,
    REMOVED,
    /** The TTL was reduced. */
    SHORTENED
  }

  /** Returns null for {@link #CLEARED}. */
  static @Nullable EntryChange parse(byte[] message) {
    if (message.length == CLEARED.length()) {
      return null;
    }
    ByteBuffer buffer = ByteBuffer.wrap(message);
    Type type = Type.valueOf(readWord(buffer));
    String origin = readWord(buffer);
    long ttlMillis = Long.parseLong(readWord(buffer));
    int keyLength = Integer.parseInt(readWord(buffer));
    int valueLength = Integer.parseInt(readWord(buffer));
    String redisKey = new String(readBytes(buffer, keyLength), UTF_8);
    byte[] value = readBytes(buffer, valueLength);
    byte[] previous = buffer.hasRemaining() ? readBytes(buffer, buffer.remaining()) : null;
    return new EntryChange(type, origin, ttlMillis, redisKey, value, previous);
  }

  private static String readWord(ByteBuffer buffer) {
    StringBuilder word = new StringBuilder();
    for (byte next = buffer.get(); next != ' '; next = buffer.get()) {
      word.append((char) next);
    }
    return word.toString();
  }

  private static byte[] readBytes(ByteBuffer buffer, int length) {
    if (length < 0 || length > buffer.remaining()) {
      throw new IllegalArgumentException("an event's field length exceeds the message's");
    }
    byte[] bytes = new byte[length];
    buffer.get(bytes);
    return bytes;
  }
}
