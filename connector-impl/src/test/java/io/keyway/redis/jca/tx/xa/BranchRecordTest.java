package io.keyway.redis.jca.tx.xa;

import static io.keyway.redis.RedisException.Reason.UNEXPECTED_REPLY;
import static io.keyway.redis.jca.tx.FakeServer.assertFails;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Command;
import io.keyway.redis.jca.tx.xa.BranchRecord.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Records and their keys are stored data. Nothing that is fixed here may change. */
class BranchRecordTest {
  private static final String VERSION_1 =
      """
      4b575841 01 50
      00020005 00000002 cafe 00000001 01
      00000002
      00000003 00000003 534554 00000001 6b 00000002 00ff
      00000002 00000004 494e4352 00000001 6e
      e8749a67
      """;

  private final byte[] sample = HexFormat.of().parseHex(VERSION_1.replaceAll("\\s", ""));
  private final BranchId id = BranchId.parse("00020005:cafe:01").orElseThrow();

  @Test
  void theSampleOfVersionOneIsReadAndWritten() {
    BranchRecord record = BranchRecord.decode(sample, id);

    assertThat(record.state()).isEqualTo(State.PREPARED);
    assertThat(record.commands().stream().map(BranchRecordTest::decodeArguments))
        .containsExactly(List.of("SET", "k", "\0\377"), List.of("INCR", "n"));
    assertThat(record.encode()).isEqualTo(sample);
  }

  @Test
  void theManualShowsTheSample() throws IOException {
    assertThat(Files.readString(Path.of("../docs/formats.md"))).contains(VERSION_1);
  }

  @ParameterizedTest
  @CsvSource({"PREPARED, P", "DECIDED, D", "COMMITTED, C", "ROLLED_BACK, R", "MIXED, M"})
  void eachStateHasItsLetter(State state, char letter) {
    byte[] stored = new BranchRecord(state, id, List.of()).encode();

    assertThat((char) stored[5]).isEqualTo(letter);
    assertThat(BranchRecord.decode(stored, id).state()).isEqualTo(state);
  }

  @Test
  void noRecordIsReadWithABitChangedOrAnotherLength() {
    for (int bit = 0; bit < sample.length * 8; bit++) {
      byte[] changed = sample.clone();
      changed[bit / 8] ^= (byte) (1 << (bit % 8));
      assertFails(UNEXPECTED_REPLY, false, () -> BranchRecord.decode(changed, id));
    }
    IntStream.range(0, sample.length + 8)
        .filter(length -> length != sample.length)
        .mapToObj(length -> Arrays.copyOf(sample, length))
        .forEach(resized ->
            assertFails(UNEXPECTED_REPLY, false, () -> BranchRecord.decode(resized, id)));
  }

  @Test
  void keysAreTaggedWithTheSmallestNumberInTheirSlot() {
    assertThat(BranchIndex.ofSlot(0).recordKey(id)).isEqualTo("keyway:xa:{3560}:00020005:cafe:01");
    assertThat(BranchIndex.ofSlot(13907).key()).isEqualTo("keyway:xa:{0}:index");
  }

  private static List<String> decodeArguments(Command<?> command) {
    return IntStream.range(0, command.size())
        .mapToObj(i -> new String(command.argument(i), ISO_8859_1))
        .toList();
  }
}
