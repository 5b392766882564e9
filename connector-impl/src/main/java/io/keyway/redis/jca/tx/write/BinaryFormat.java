package io.keyway.redis.jca.tx.write;

import io.keyway.redis.Command;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;

/**
 * The fields that XA records and saved blocks share, as docs/formats.md defines them. On corrupt
 * data, a reader throws {@link IllegalArgumentException} or {@link
 * java.nio.BufferUnderflowException}.
 */
public final class BinaryFormat {
  private BinaryFormat() {}

  public static int computeSize(List<? extends Command<?>> commands) {
    int size = Integer.BYTES;
    for (Command<?> command : commands) {
      size += Integer.BYTES;
      for (int i = 0; i < command.size(); i++) {
        size += Integer.BYTES + command.argument(i).length;
      }
    }
    return size;
  }

  public static void putCommands(ByteBuffer out, List<? extends Command<?>> commands) {
    out.putInt(commands.size());
    for (Command<?> command : commands) {
      out.putInt(command.size());
      for (int i = 0; i < command.size(); i++) {
        putString(out, command.argument(i));
      }
    }
  }

  public static List<Command<?>> getCommands(ByteBuffer in) {
    List<Command<?>> commands = new ArrayList<>();
    for (int remaining = getCount(in); remaining > 0; remaining--) {
      byte[][] arguments = new byte[getCount(in)][];
      Arrays.setAll(arguments, _ -> getString(in));
      commands.add(Command.of(arguments));
    }
    return commands;
  }

  public static void putString(ByteBuffer out, byte[] bytes) {
    out.putInt(bytes.length).put(bytes);
  }

  public static byte[] getString(ByteBuffer in) {
    return getBytes(in, getCount(in));
  }

  /** Rejects a count above the remaining bytes, so that corrupt data cannot size an allocation. */
  public static int getCount(ByteBuffer in) {
    int count = in.getInt();
    require(count >= 0 && count <= in.remaining());
    return count;
  }

  public static byte[] getBytes(ByteBuffer in, int length) {
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }

  /** Appends the CRC-32 of all bytes so far, and returns the buffer's array. */
  @SuppressWarnings("ByteBufferBackingArray") // The caller allocated exactly its size.
  public static byte[] finishWithChecksum(ByteBuffer out) {
    return out.putInt(computeChecksum(out)).array();
  }

  /** Requires that the only remaining field is the CRC-32 of all bytes before it. */
  public static void verifyChecksum(ByteBuffer in) {
    require(computeChecksum(in) == in.getInt() && !in.hasRemaining());
  }

  private static int computeChecksum(ByteBuffer buffer) {
    CRC32 crc = new CRC32();
    crc.update(buffer.slice(0, buffer.position()));
    return (int) crc.getValue();
  }

  public static void require(boolean condition) {
    if (!condition) {
      throw new IllegalArgumentException();
    }
  }
}
