package io.keyway.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyway.redis.RedisException.Reason;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;

/** Strict UTF-8: input that the JDK's conversions would replace is rejected. */
final class StrictUtf8 {
  private static final char REPLACEMENT_CHARACTER = '\uFFFD';

  private static final VarHandle LONG_VIEW =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
  private static final long LOW_BITS = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private StrictUtf8() {}

  static byte[] encode(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    // Checking each char costs ten times as much as getBytes, which writes '?' for a bad one.
    if (containsQuestionMark(bytes)) {
      requireWellFormed(text);
    }
    return bytes;
  }

  static String decode(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    // Only a result with U+FFFD needs the slower decoder. For Latin-1 the search is constant-time.
    if (text.indexOf(REPLACEMENT_CHARACTER) < 0) {
      return text;
    }
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException _) {
      throw new RedisException(
          Reason.CODEC,
          true,
          "a string of "
              + bytes.length
              + " bytes is not valid UTF-8: read it with Codec.BYTES, or with Reply.asBytes()");
    }
  }

  /** Throws if {@code text} has an unpaired surrogate, which {@code getBytes} replaces with '?'. */
  static void requireWellFormed(String text) {
    for (int i = 0; i < text.length(); ) {
      int codePoint = text.codePointAt(i);
      if (codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE) {
        throw new RedisException(
            Reason.CODEC,
            false,
            "the string has an unpaired surrogate at index "
                + i
                + ", which UTF-8 cannot encode: pass binary data with Codec.BYTES");
      }
      i += Character.charCount(codePoint);
    }
  }

  /**
   * Tests eight bytes at a time: the XOR turns each '?' into zero, and the subtraction finds it.
   */
  private static boolean containsQuestionMark(byte[] bytes) {
    long zeroBytes = 0;
    int index = 0;
    for (; index <= bytes.length - Long.BYTES; index += Long.BYTES) {
      long word = (long) LONG_VIEW.get(bytes, index) ^ ('?' * LOW_BITS);
      zeroBytes |= (word - LOW_BITS) & ~word;
    }
    for (; index < bytes.length; index++) {
      if (bytes[index] == '?') {
        return true;
      }
    }
    return (zeroBytes & HIGH_BITS) != 0;
  }
}
