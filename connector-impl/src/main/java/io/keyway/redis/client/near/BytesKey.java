package io.keyway.redis.client.near;

import io.keyway.redis.Command;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Bytes as the key of a map. They are comparable, so that colliding keys cost little. */
final class BytesKey implements Comparable<BytesKey> {
  private final byte[] content;
  private final int hash;

  BytesKey(byte[] content) {
    this.content = content;
    this.hash = Arrays.hashCode(content);
  }

  /**
   * Encodes every argument except the key, which is argument 1. The command itself is never kept,
   * since its codec would keep an application's class loader.
   */
  static BytesKey encodeQuery(Command<?> command) {
    int length = 0;
    for (int i = 0; i < command.size(); i++) {
      length += i == 1 ? 0 : Integer.BYTES + command.argument(i).length;
    }
    ByteBuffer buffer = ByteBuffer.allocate(length);
    for (int i = 0; i < command.size(); i++) {
      if (i != 1) {
        buffer.putInt(command.argument(i).length).put(command.argument(i));
      }
    }
    return new BytesKey(buffer.array());
  }

  int length() {
    return content.length;
  }

  @Override
  public int compareTo(BytesKey other) {
    return Arrays.compare(content, other.content);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof BytesKey bytes && Arrays.equals(content, bytes.content);
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
