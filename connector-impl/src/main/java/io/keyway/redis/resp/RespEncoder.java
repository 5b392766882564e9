package io.keyway.redis.resp;

import io.keyway.redis.Command;
import org.jspecify.annotations.Nullable;

/**
 * Writes a command as an array of bulk strings. It stops where the output is full and resumes
 * there, so a command of any size passes through a buffer of fixed size.
 */
public final class RespEncoder {
  /** The free space that {@link #encode} needs in order to make progress. */
  public static final int MIN_ROOM = 32;

  private static final int NOT_BEGUN = -1;

  private @Nullable Command<?> command;
  private int argument = NOT_BEGUN;
  private int offset = NOT_BEGUN;

  /** Returns the number of bytes that the command takes on the wire. */
  public static long sizeOf(Command<?> command) {
    long size = headerSize(command.size());
    for (int i = 0; i < command.size(); i++) {
      int length = command.argument(i).length;
      size += headerSize(length) + 2L + length;
    }
    return size;
  }

  /** Starts on the next command, or with null releases the current one. */
  public void begin(@Nullable Command<?> next) {
    command = next;
    argument = NOT_BEGUN;
    offset = NOT_BEGUN;
  }

  public boolean isDone() {
    return command == null;
  }

  /** Writes what fits between {@code position} and {@code end}, and returns the new position. */
  public int encode(byte[] out, int position, int end) {
    int limit = end - MIN_ROOM;
    for (Command<?> current; (current = command) != null && position <= limit; ) {
      if (argument == NOT_BEGUN) {
        position = writeHeader(out, position, '*', current.size());
        argument = 0;
      }
      byte[] bytes = current.argument(argument);
      if (offset == NOT_BEGUN) {
        position = writeHeader(out, position, '$', bytes.length);
        offset = 0;
      }
      int count = Math.min(bytes.length - offset, end - 2 - position);
      System.arraycopy(bytes, offset, out, position, count);
      position += count;
      offset += count;
      if (offset == bytes.length) {
        position = endLine(out, position);
        offset = NOT_BEGUN;
        if (++argument == current.size()) {
          command = null;
        }
      }
    }

    return position;
  }

  private static int writeHeader(byte[] out, int position, char type, int length) {
    out[position] = (byte) type;
    int end = position + 1 + countDigits(length);
    for (int i = end - 1; i > position; i--) {
      out[i] = (byte) ('0' + length % 10);
      length /= 10;
    }
    return endLine(out, end);
  }

  private static int endLine(byte[] out, int position) {
    out[position] = '\r';
    out[position + 1] = '\n';
    return position + 2;
  }

  private static int headerSize(int length) {
    return 1 + countDigits(length) + 2;
  }

  private static int countDigits(int number) {
    int digits = 1;
    for (; number >= 10; number /= 10) {
      digits++;
    }
    return digits;
  }
}
