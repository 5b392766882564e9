package io.keyway.redis.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.keyway.redis.Reply;
import io.keyway.redis.resp.FramingException;
import io.keyway.redis.resp.RespDecoder;
import io.keyway.redis.resp.RespLimits;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Run by {@code support/fuzz}. Any bytes give messages or a {@link FramingException}, and the same
 * ones however the network splits them.
 */
class RespDecoderFuzzer {
  /** Small enough for short inputs to pass every limit. */
  private static final RespLimits LIMITS = new RespLimits(96, 256, 64, 32, 24, 4);

  static Stream<byte[]> seeds() {
    return Stream.of(
            "+OK\r\n-ERR no\r\n:-7\r\n$2\r\nhi\r\n$-1\r\n*-1\r\n",
            "%1\r\n,1.5\r\n~2\r\n#t\r\n_\r\n(123\r\n=6\r\ntxt:hi\r\n!3\r\nERR\r\n",
            "|1\r\n+ttl\r\n:1\r\n*2\r\n>1\r\n+push\r\n:1\r\n:2\r\n>1\r\n+push\r\n",
            "*1\r\n*1\r\n*1\r\n*1\r\n*1\r\n:1\r\n+next\r\n$2000000000\r\n")
        .map(wire -> wire.getBytes(UTF_8));
  }

  @MethodSource("seeds")
  @FuzzTest
  void theSplitOfTheBytesDoesNotMatter(byte[] wire) {
    List<Object> whole = decode(wire, wire.length);

    assertThat(decode(wire, 1)).isEqualTo(whole);
    assertThat(decode(wire, 7)).isEqualTo(whole);
  }

  private static List<Object> decode(byte[] wire, int pieceSize) {
    Recorder recorder = new Recorder(new ArrayList<>());
    RespDecoder decoder = new RespDecoder(LIMITS, recorder);
    try {
      for (int from = 0; from < wire.length; from += pieceSize) {
        decoder.decode(wire, from, Math.min(wire.length, from + pieceSize));
      }
    } catch (FramingException e) {
      recorder.events().add(e.reason());
    }
    return recorder.events();
  }

  private record Recorder(List<Object> events) implements RespDecoder.Sink {
    @Override
    public void reply(Reply reply, long retainedBytes) {
      events.add(List.of(reply, retainedBytes));
    }

    @Override
    public void push(Reply push) {
      events.add(push);
    }

    @Override
    public void oversized(boolean push, String limit) {
      events.add(push ? "oversized push" : "oversized reply");
    }

    @Override
    public void skipped(boolean push) {
      events.add(push ? "skipped push" : "skipped reply");
    }
  }
}
