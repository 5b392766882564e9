package io.keyway.redis.cdi.broadcast;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyway.redis.Codec;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A published event: S, or A for asynchronous observers, then the route's key in UTF-8, a line
 * feed, and the payload.
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record Envelope(boolean asynchronous, String routeKey, byte[] payload) {
  static final Codec<Envelope> CODEC = Codec.of(Envelope::encode, Envelope::decode);

  private byte[] encode() {
    byte[] header = ((asynchronous ? 'A' : 'S') + routeKey + '\n').getBytes(UTF_8);
    return ByteBuffer.allocate(header.length + payload.length).put(header).put(payload).array();
  }

  private static Envelope decode(byte[] bytes) {
    int headerEnd = 0;
    while (headerEnd < bytes.length && bytes[headerEnd] != '\n') {
      headerEnd++;
    }
    if (headerEnd == bytes.length || (bytes[0] != 'A' && bytes[0] != 'S')) {
      throw new IllegalArgumentException("the message is not a broadcast event");
    }
    return new Envelope(
        bytes[0] == 'A',
        new String(bytes, 1, headerEnd - 1, UTF_8),
        Arrays.copyOfRange(bytes, headerEnd + 1, bytes.length));
  }
}
