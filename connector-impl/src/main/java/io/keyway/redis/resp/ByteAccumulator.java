package io.keyway.redis.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.ref.WeakReference;
import java.util.Arrays;

/** The part of a line or bulk value that has arrived. It grows with the data, never ahead of it. */
final class ByteAccumulator {
  private static final byte[] EMPTY = {};
  private static final int GROWTH_FACTOR = 4;

  private byte[] bytes = EMPTY;
  private int size;

  /** The array of the last text. Zeroing a new one per large value costs as much as a copy. */
  private WeakReference<byte[]> spare = new WeakReference<>(null);

  /** Appends to something that will have at most {@code maxSize} bytes in all. */
  void append(byte[] in, int from, int count, int maxSize) {
    if (size + count > bytes.length) {
      long targetCapacity = (long) (size + count) * GROWTH_FACTOR;
      // Just short of the end, one more copy of nearly everything would follow.
      bytes = Arrays.copyOf(bytes, targetCapacity > maxSize / 2 ? maxSize : (int) targetCapacity);
    }
    System.arraycopy(in, from, bytes, size, count);
    size += count;
  }

  /** Starts on what will be read as {@link #text}, and so needs no array of its own. */
  void beginText() {
    byte[] used = spare.get();
    bytes = used == null ? EMPTY : used;
  }

  int size() {
    return size;
  }

  String text() {
    return new String(bytes, 0, size, UTF_8);
  }

  /** Starts empty again, and keeps the array for the next text until a collection takes it. */
  void endText() {
    if (!spare.refersTo(bytes)) {
      spare = new WeakReference<>(bytes);
    }
    clear();
  }

  /** Hands over the bytes and starts empty again. */
  byte[] take() {
    byte[] taken = size == bytes.length ? bytes : Arrays.copyOf(bytes, size);
    if (spare.refersTo(taken)) {
      spare.clear();
    }
    clear();
    return taken;
  }

  void clear() {
    bytes = EMPTY;
    size = 0;
  }
}
