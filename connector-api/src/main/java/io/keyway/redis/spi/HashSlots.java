package io.keyway.redis.spi;

/** Maps a key to its cluster slot: the CRC-16/XMODEM of its hash tag, or else of all of it. */
public final class HashSlots {
  /** The number of slots. */
  public static final int COUNT = 16_384;

  /** The slot of a command that has no key. */
  public static final int NONE = -1;

  private static final int POLYNOMIAL = 0x1021;
  private static final char[] CRC_OF_BYTE = new char[256];

  static {
    for (int value = 0; value < CRC_OF_BYTE.length; value++) {
      int crc = value << 8;
      for (int bit = 0; bit < 8; bit++) {
        crc = (crc << 1) ^ ((crc & 0x8000) == 0 ? 0 : POLYNOMIAL);
      }
      CRC_OF_BYTE[value] = (char) crc;
    }
  }

  private HashSlots() {}

  /** Returns the slot of a key. */
  public static int of(byte[] key) {
    int open = indexOf(key, '{', 0);
    int close = indexOf(key, '}', open + 1);
    boolean tagged = close < key.length && close > open + 1;
    int crc = 0;
    for (int i = tagged ? open + 1 : 0; i < (tagged ? close : key.length); i++) {
      crc = (crc << 8) ^ CRC_OF_BYTE[((crc >> 8) ^ key[i]) & 0xff];
    }
    return crc & (COUNT - 1);
  }

  /** Returns the index of {@code target}, or at least {@code key.length} if it is absent. */
  private static int indexOf(byte[] key, char target, int index) {
    while (index < key.length && key[index] != target) {
      index++;
    }
    return index;
  }
}
