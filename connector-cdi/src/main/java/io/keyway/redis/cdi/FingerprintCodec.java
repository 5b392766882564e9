package io.keyway.redis.cdi;

import io.keyway.redis.Codec;
import jakarta.json.bind.JsonbException;
import java.util.Arrays;
import java.util.function.Function;

/**
 * Version 2 of a cached JSON value: the JSON, then its type's fingerprint as 16 whitespace
 * characters of two bits each, lowest bits first. The whole is still JSON, so that nodes of version
 * 1 read it during a rolling upgrade. This is a stored format.
 */
final class FingerprintCodec<T> implements Codec<T> {
  private static final String DIGITS = " \t\n\r";
  private static final int SUFFIX_LENGTH = 16;

  private final Codec<T> json;
  private final Function<byte[], T> sameShapeDecoder;
  private final byte[] suffix = new byte[SUFFIX_LENGTH];

  /** {@code sameShapeDecoder} reads entries with this fingerprint, and so may skip checks. */
  FingerprintCodec(Codec<T> json, Function<byte[], T> sameShapeDecoder, int fingerprint) {
    this.json = json;
    this.sameShapeDecoder = sameShapeDecoder;
    for (int i = 0; i < SUFFIX_LENGTH; i++) {
      suffix[i] = (byte) DIGITS.charAt((fingerprint >>> (2 * i)) & 3);
    }
  }

  @Override
  public byte[] encode(T value) {
    byte[] body = json.encode(value);
    byte[] entry = Arrays.copyOf(body, body.length + SUFFIX_LENGTH);
    System.arraycopy(suffix, 0, entry, body.length, SUFFIX_LENGTH);
    return entry;
  }

  @Override
  public T decode(byte[] entry) {
    int start = entry.length - SUFFIX_LENGTH;
    if (start > 0 && Arrays.equals(entry, start, entry.length, suffix, 0, SUFFIX_LENGTH)) {
      return sameShapeDecoder.apply(entry);
    }
    if (start > 0 && isWhitespace(entry, start)) {
      throw new JsonbException(
          "the cached value was written for other fields than those of " + json);
    }
    return json.decode(entry);
  }

  private static boolean isWhitespace(byte[] entry, int start) {
    for (int i = start; i < entry.length; i++) {
      if (DIGITS.indexOf(entry[i]) < 0) {
        return false;
      }
    }
    return true;
  }

  @Override
  public String toString() {
    return json.toString();
  }
}
