package io.keyway.redis.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import io.keyway.redis.resp.FramingException;
import io.keyway.redis.resp.RespDecoder;
import io.keyway.redis.resp.RespEncoder;
import io.keyway.redis.resp.RespLimits;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** The RESP codec without a socket. Each operation handles one batch of values. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up.
public class CodecBenchmark {
  private static final int BUFFER_BYTES = 16 << 10;
  private static final int MAX_BYTES = 64 << 20;
  private static final RespLimits LIMITS =
      new RespLimits(MAX_BYTES, MAX_BYTES, MAX_BYTES, 64 << 10, 1 << 20, 64);

  /** How many values, and of how many bytes. */
  @Param({"1x100", "100x100", "10000x7", "100000x7", "37x3001", "1x1048576"})
  public String batch;

  /** How many bytes the decoder is given at a time. */
  @Param("" + BUFFER_BYTES)
  public int piece;

  private final RespEncoder encoder = new RespEncoder();
  private final byte[] buffer = new byte[BUFFER_BYTES];
  private RespDecoder decoder;
  private List<Command<?>> commands;
  private byte[] replies;
  private byte[] array;

  /** Builds the inputs. */
  @Setup
  public void prepare(Blackhole blackhole) {
    String[] shape = batch.split("x", -1);
    int count = Integer.parseInt(shape[0]);
    String value = "v".repeat(Integer.parseInt(shape[1]));
    String bulks = ("$" + value.length() + "\r\n" + value + "\r\n").repeat(count);
    commands = Collections.nCopies(count, Command.of("SET", "key", value));
    replies = bulks.getBytes(US_ASCII);
    array = ("*" + count + "\r\n" + bulks).getBytes(US_ASCII);
    decoder = new RespDecoder(LIMITS, new BlackholeSink(blackhole));
  }

  /** A SET for each value. */
  @Benchmark
  public int encodeCommands() {
    int written = 0;
    for (Command<?> command : commands) {
      for (encoder.begin(command); !encoder.isDone(); ) {
        written += encoder.encode(buffer, 0, buffer.length);
      }
    }
    return written;
  }

  /** A reply for each value. */
  @Benchmark
  public void decodeReplies() throws FramingException {
    decode(replies);
  }

  /** One reply that holds all the values. */
  @Benchmark
  public void decodeArray() throws FramingException {
    decode(array);
  }

  private void decode(byte[] input) throws FramingException {
    for (int from = 0; from < input.length; from += piece) {
      decoder.decode(input, from, Math.min(input.length, from + piece));
    }
  }

  private record BlackholeSink(Blackhole blackhole) implements RespDecoder.Sink {
    @Override
    public void reply(Reply reply, long retainedBytes) {
      blackhole.consume(reply);
    }

    @Override
    public void push(Reply push) {
      throw new IllegalStateException("The input holds no push");
    }

    @Override
    public void oversized(boolean push, String limit) {
      throw new IllegalStateException("The input is past " + limit);
    }

    @Override
    public void skipped(boolean push) {
      throw new IllegalStateException("The decoder skipped a reply");
    }
  }
}
