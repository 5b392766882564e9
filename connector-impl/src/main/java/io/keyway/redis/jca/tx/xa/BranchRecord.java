package io.keyway.redis.jca.tx.xa;

import static io.keyway.redis.jca.tx.write.BinaryFormat.getBytes;
import static io.keyway.redis.jca.tx.write.BinaryFormat.getString;
import static io.keyway.redis.jca.tx.write.BinaryFormat.putString;
import static io.keyway.redis.jca.tx.write.BinaryFormat.require;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.jca.tx.write.BinaryFormat;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * What Redis stores for an XA branch. It outlives the release that wrote it, so the layout in
 * docs/formats.md is fixed: any change takes a new version, and version 1 stays readable.
 *
 * @param commands empty once the branch has ended
 */
public record BranchRecord(State state, BranchId id, List<? extends Command<?>> commands) {
  private static final byte[] MAGIC = "KWXA".getBytes(US_ASCII);
  private static final int LATEST_VERSION = 2;

  public enum State {
    PREPARED('P'),
    /** The transaction has committed, and the commands have yet to run. Added in version 2. */
    DECIDED('D'),
    COMMITTED('C'),
    ROLLED_BACK('R'),
    /** Committed, with a command that failed. Kept until the transaction manager forgets it. */
    MIXED('M');

    private final byte code;

    State(char code) {
      this.code = (byte) code;
    }

    static State of(byte code) {
      return Arrays.stream(values())
          .filter(state -> state.code == code)
          .findFirst()
          .orElseThrow(IllegalArgumentException::new);
    }
  }

  /** Uses version 1 where that has the state, so that the previous release can read the record. */
  public byte[] encodeHeader() {
    byte version = (byte) (state == State.DECIDED ? 2 : 1);
    return ByteBuffer.allocate(MAGIC.length + 2).put(MAGIC).put(version).put(state.code).array();
  }

  public byte[] encode() {
    byte[] global = id.getGlobalTransactionId();
    byte[] qualifier = id.getBranchQualifier();
    int size =
        MAGIC.length
            + 2
            + 4 * Integer.BYTES
            + global.length
            + qualifier.length
            + BinaryFormat.computeSize(commands);
    ByteBuffer out = ByteBuffer.allocate(size).put(encodeHeader());
    out.putInt(id.format());
    putString(out, global);
    putString(out, qualifier);
    BinaryFormat.putCommands(out, commands);
    return BinaryFormat.finishWithChecksum(out);
  }

  /**
   * Reads the record of a branch, or throws unless it is intact, has the ID {@code expected} and
   * has a known version.
   */
  public static BranchRecord decode(byte[] stored, BranchId expected) {
    try {
      ByteBuffer in = ByteBuffer.wrap(stored);
      require(Arrays.equals(getBytes(in, MAGIC.length), MAGIC));
      int version = Byte.toUnsignedInt(in.get());
      if (version < 1 || version > LATEST_VERSION) {
        throw unreadableError(
            expected,
            "has format version " + version + ". Recover it with the release that wrote it.");
      }
      State state = State.of(in.get());
      require(BranchId.of(in.getInt(), getString(in), getString(in)).equals(expected));
      List<Command<?>> commands = BinaryFormat.getCommands(in);
      BinaryFormat.verifyChecksum(in);
      return new BranchRecord(state, expected, commands);
    } catch (BufferUnderflowException | IllegalArgumentException e) {
      throw unreadableError(expected, "is corrupt or belongs to another branch.");
    }
  }

  private static RedisException unreadableError(BranchId id, String problem) {
    return new RedisException(
        Reason.UNEXPECTED_REPLY,
        false,
        "the record of XA branch " + id + " " + problem + " It was left as it is.");
  }
}
