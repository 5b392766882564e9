package io.keyway.redis.jca.tx.queue;

import static io.keyway.redis.jca.tx.write.BinaryFormat.getString;
import static io.keyway.redis.jca.tx.write.BinaryFormat.putString;
import static io.keyway.redis.jca.tx.write.BinaryFormat.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyway.redis.Command;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.jca.tx.server.DataDirectory;
import io.keyway.redis.jca.tx.write.BinaryFormat;
import io.keyway.redis.jca.tx.write.Committer;
import io.keyway.redis.jca.tx.write.WriteBuffer;
import io.keyway.redis.util.SafeLogger;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/** The files that hold one login's queued blocks while the adapter is stopped. */
final class SavedBlocks {
  private static final System.Logger LOG = SafeLogger.getLogger(SavedBlocks.class.getName());

  /** {@code KWCQ} in ASCII. */
  private static final int MAGIC = 0x4b574351;

  private static final byte VERSION = 1;

  /** The fixed part of a block: its slot, flag, two string lengths and a time. */
  private static final int BLOCK_HEADER_BYTES = 3 * Integer.BYTES + 1 + Long.BYTES;

  /** Orders the files that are saved within one millisecond. */
  private static final AtomicLong LAST_FILE_NUMBER = new AtomicLong();

  private final DataDirectory directory;
  private final String namePrefix;

  SavedBlocks(DataDirectory directory, Settings settings) {
    this.directory = directory;
    // Other settings, such as the password, may change during the restart.
    String target =
        List.of(
                settings.addresses(),
                settings.find(Setting.SENTINEL_MASTER).orElse(""),
                settings.get(Setting.DATABASE),
                settings.find(Setting.USERNAME).orElse(""),
                settings.get(Setting.NAMESPACE),
                settings.get(Setting.TRANSACTION_LEVEL).name())
            .toString();
    this.namePrefix = "queue-" + UUID.nameUUIDFromBytes(target.getBytes(UTF_8)) + "-";
  }

  /** Writes {@code blocks} to a new file, and returns it. */
  Path save(List<CommitBlock> blocks) throws IOException {
    long number =
        LAST_FILE_NUMBER.updateAndGet(last -> Math.max(last + 1, System.currentTimeMillis()));
    List<byte[]> encoded = blocks.stream().map(SavedBlocks::encodeBlock).toList();
    int size = 3 * Integer.BYTES + 1 + encoded.stream().mapToInt(bytes -> bytes.length).sum();
    ByteBuffer out = ByteBuffer.allocate(size).putInt(MAGIC).put(VERSION).putInt(blocks.size());
    encoded.forEach(out::put);
    return directory.createFile(namePrefix + number, BinaryFormat.finishWithChecksum(out));
  }

  private static byte[] encodeBlock(CommitBlock block) {
    int slot = block.buffer.slot();
    Marker marker = Objects.requireNonNullElse(block.unresolved, new Marker(slot, "", 0, ""));
    byte[] id = marker.id().getBytes(UTF_8);
    byte[] anchor = marker.anchor().getBytes(UTF_8);
    List<Command<?>> commands = block.buffer.seal();
    ByteBuffer out =
        ByteBuffer.allocate(
            BLOCK_HEADER_BYTES + id.length + anchor.length + BinaryFormat.computeSize(commands));
    out.putInt(slot).put((byte) (block.bestEffort ? 1 : 0));
    putString(out, id);
    out.putLong(marker.createdMillis());
    putString(out, anchor);
    BinaryFormat.putCommands(out, commands);
    return out.array();
  }

  /** Returns the saved blocks in order, and deletes their files, so that they are read once. */
  List<CommitBlock> restore(CommitQueue queue, Committer committer) {
    List<CommitBlock> blocks = new ArrayList<>();
    try {
      for (Path file : directory.listFiles(namePrefix)) {
        try {
          List<CommitBlock> saved = decodeFile(Files.readAllBytes(file), queue, committer);
          Files.delete(file);
          blocks.addAll(saved);
          LOG.log(
              Level.INFO, "restored the writes of " + saved.size() + " transactions from " + file);
        } catch (NoSuchFileException _) {
          // Another factory with the same server and login has restored it.
        } catch (IOException | BufferUnderflowException | IllegalArgumentException e) {
          committer.reportFailure("were not restored", file + " is corrupt or inaccessible: " + e);
        }
      }
    } catch (IOException e) {
      LOG.log(Level.WARNING, "cannot list saved writes in " + directory.path(), e);
    }
    return blocks;
  }

  private static List<CommitBlock> decodeFile(byte[] file, CommitQueue queue, Committer committer) {
    ByteBuffer in = ByteBuffer.wrap(file);
    require(in.getInt() == MAGIC && in.get() == VERSION);
    List<CommitBlock> blocks = new ArrayList<>();
    for (int remaining = BinaryFormat.getCount(in); remaining > 0; remaining--) {
      int slot = in.getInt();
      WriteBuffer buffer = new WriteBuffer(Integer.MAX_VALUE);
      CommitBlock block = new CommitBlock(queue, committer, buffer, in.get() != 0);
      Marker marker =
          new Marker(
              slot,
              new String(getString(in), UTF_8),
              in.getLong(),
              new String(getString(in), UTF_8));
      block.unresolved = marker.id().isEmpty() ? null : marker;
      for (Command<?> command : BinaryFormat.getCommands(in)) {
        var _ = buffer.add(command, slot, null);
      }
      blocks.add(block);
    }
    BinaryFormat.verifyChecksum(in);
    return blocks;
  }
}
