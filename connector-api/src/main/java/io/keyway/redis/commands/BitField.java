package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.toStrings;

import java.util.List;

/** An integer inside a bitmap, as in {@code BitField.unsigned(8, 16).incrby(1)}. */
public final class BitField {
  private final String encoding;
  private final long offset;

  private BitField(char sign, int bits, int maxBits, long offset) {
    if (bits < 1 || bits > maxBits) {
      throw new IllegalArgumentException("bits must be from 1 to " + maxBits + ", but is " + bits);
    }
    this.encoding = sign + Integer.toString(bits);
    this.offset = offset;
  }

  /** Returns the signed integer of up to 64 bits that starts at a bit offset. */
  public static BitField signed(int bits, long offset) {
    return new BitField('i', bits, 64, offset);
  }

  /** Returns the unsigned integer of up to 63 bits that starts at a bit offset. */
  public static BitField unsigned(int bits, long offset) {
    return new BitField('u', bits, 63, offset);
  }

  /** Reads the integer. */
  public Operation get() {
    return new Operation(toStrings("GET", encoding, offset));
  }

  /** Sets the integer, wrapping around on overflow. The result is its old value. */
  public Operation set(long value) {
    return set(value, Overflow.WRAP);
  }

  /** Sets the integer. The result is its old value. */
  public Operation set(long value, Overflow overflow) {
    return write("SET", value, overflow);
  }

  /** Adds to the integer, wrapping around on overflow. The result is its new value. */
  public Operation incrby(long increment) {
    return incrby(increment, Overflow.WRAP);
  }

  /** Adds to the integer. The result is its new value. */
  public Operation incrby(long increment, Overflow overflow) {
    return write("INCRBY", increment, overflow);
  }

  /** OVERFLOW also applies to the following operations, so each one sets its own. */
  private Operation write(String name, long number, Overflow overflow) {
    return new Operation(toStrings("OVERFLOW", overflow, name, encoding, offset, number));
  }

  /** What happens when a result does not fit. */
  public enum Overflow {
    /** It wraps around. */
    WRAP,
    /** It stops at the lowest or highest value. */
    SAT,
    /** Nothing changes, and the result is null. */
    FAIL
  }

  /** One step of {@code bitfield}. */
  public static final class Operation {
    final List<String> words;

    private Operation(List<String> words) {
      this.words = words;
    }
  }
}
