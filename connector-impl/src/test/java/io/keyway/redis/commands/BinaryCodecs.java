package io.keyway.redis.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Codec;
import java.nio.ByteBuffer;

/**
 * Codecs that append binary and non-ASCII bytes to readable test data. An argument or result that
 * bypasses its codec then fails the test.
 */
final class BinaryCodecs {
  /** Its hash tag keeps a case's keys in one slot of a cluster. */
  static final Codec<String> KEYS = createSuffixCodec("{ключ}🔑");

  private static final Codec<String> WORDS = createSuffixCodec("値é");

  /** Numbers are unchanged, so that the server can increment them. */
  static final Codec<String> VALUES =
      Codec.of(
          text -> (isNumber(text) ? Codec.STRING : WORDS).encode(text),
          bytes -> (isNumber(new String(bytes, UTF_8)) ? Codec.STRING : WORDS).decode(bytes));

  private BinaryCodecs() {}

  private static boolean isNumber(String text) {
    return text.matches("-?[0-9.]+");
  }

  private static Codec<String> createSuffixCodec(String nonAscii) {
    byte[] suffix = join(new byte[] {0, (byte) 0xff, '\r', '\n'}, nonAscii.getBytes(UTF_8));
    return Codec.of(
        text -> join(text.getBytes(UTF_8), suffix),
        bytes -> {
          assertThat(bytes).endsWith(suffix);
          return new String(bytes, 0, bytes.length - suffix.length, UTF_8);
        });
  }

  private static byte[] join(byte[] first, byte[] second) {
    return ByteBuffer.allocate(first.length + second.length).put(first).put(second).array();
  }
}
