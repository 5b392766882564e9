package io.keyway.redis.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class CodecPropertiesTest {
  /** A value, and its bytes as this test spells them. */
  record Sample(Reply reply, String wire) {}

  @Property(tries = 300, seed = "1")
  void everyValueRoundTripsAtEverySplit(@ForAll("messages") Sample sample) throws Exception {
    String wire = sample.wire() + ":0\r\n";
    for (int split = 0; split <= wire.length(); split++) {
      Decoding decoding =
          new Decoding(Decoding.GENEROUS)
              .feed(wire.substring(0, split), wire.length())
              .feed(wire.substring(split), wire.length());
      assertThat(decoding.events).containsExactly(sample.reply(), Reply.of(0));
    }
    assertThat(new Decoding(Decoding.GENEROUS).feed(wire, 1).events)
        .containsExactly(sample.reply(), Reply.of(0));
  }

  @Property(tries = 500, seed = "2")
  void noLimitEverShiftsTheNextReply(
      @ForAll("values") Sample sample,
      @ForAll @IntRange(min = 24, max = 80) int bytes,
      @ForAll @IntRange(min = 1, max = 6) int count,
      @ForAll @IntRange(min = 1, max = 9) int piece)
      throws Exception {
    RespLimits limits = new RespLimits(bytes, 2 * bytes, bytes / 2, bytes, 2 * count, count);
    String wire = "*1\r\n" + sample.wire() + ":0\r\n";

    List<Object> events = new Decoding(limits).feed(wire, piece).events;

    Object whole = Reply.of(List.of(sample.reply()));
    assertThat(events.subList(events.size() == 3 ? 1 : 0, events.size()))
        .isIn(List.of(whole, Reply.of(0)), List.of("skipped reply", Reply.of(0)));
  }

  @Property(tries = 300, seed = "3")
  void commandsEncodeAlikeThroughABufferOfAnySize(
      @ForAll("commands") List<List<String>> commands,
      @ForAll @IntRange(min = RespEncoder.MIN_ROOM, max = 200) int bufferSize) {
    List<Command<?>> built = new ArrayList<>();
    StringBuilder expected = new StringBuilder();
    for (List<String> arguments : commands) {
      var builder = Command.named("X");
      arguments.forEach(argument -> builder.arg(argument.getBytes(ISO_8859_1)));
      built.add(builder.raw());
      expected.append('*').append(arguments.size() + 1).append("\r\n$1\r\nX\r\n");
      arguments.forEach(argument -> expected.append(payload('$', argument)));
    }
    RespEncoder encoder = new RespEncoder();
    byte[] buffer = new byte[bufferSize];
    StringBuilder written = new StringBuilder();

    for (Command<?> command : built) {
      for (encoder.begin(command); !encoder.isDone(); ) {
        written.append(new String(buffer, 0, encoder.encode(buffer, 0, bufferSize), ISO_8859_1));
      }
    }

    assertThat(written.toString()).isEqualTo(expected.toString());
    assertThat(built.stream().mapToLong(RespEncoder::sizeOf).sum()).isEqualTo(written.length());
  }

  @Provide
  Arbitrary<List<List<String>>> commands() {
    return bytes(300).list().ofMaxSize(12).list().ofMaxSize(4);
  }

  @Provide
  Arbitrary<Sample> messages() {
    return Arbitraries.oneOf(
        values(), maybeWithAttributes(aggregate('>', Reply.Type.PUSH, values())));
  }

  @Provide
  Arbitrary<Sample> values() {
    return Arbitraries.recursive(
        () -> maybeWithAttributes(scalars()),
        inner ->
            maybeWithAttributes(
                Arbitraries.oneOf(
                    aggregate('*', Reply.Type.ARRAY, inner),
                    aggregate('~', Reply.Type.SET, inner),
                    aggregate('%', Reply.Type.MAP, inner))),
        0,
        3);
  }

  private static Arbitrary<Sample> scalars() {
    Arbitrary<String> line = Arbitraries.strings().withCharRange(' ', '\u00ff').ofMaxLength(30);
    return Arbitraries.oneOf(
        line.map(text -> line('+', Reply.Type.SIMPLE_STRING, text)),
        line.map(text -> line('-', Reply.Type.SIMPLE_ERROR, text)),
        Arbitraries.of("1.5", "-0", "inf", "-inf", "nan", "1e300")
            .map(text -> line(',', Reply.Type.DOUBLE, text)),
        Arbitraries.bigIntegers().map(n -> line('(', Reply.Type.BIG_NUMBER, n.pow(2).toString())),
        bytes(30).map(text -> bulk('$', Reply.Type.BULK_STRING, text)),
        bytes(30).map(text -> bulk('!', Reply.Type.BULK_ERROR, text)),
        bytes(30).map(text -> bulk('=', Reply.Type.VERBATIM_STRING, "txt:" + text)),
        Arbitraries.longs().map(n -> new Sample(Reply.of(n.longValue()), ":" + n + "\r\n")),
        Arbitraries.of(
            new Sample(Reply.of(true), "#t\r\n"),
            new Sample(Reply.of(false), "#f\r\n"),
            new Sample(Reply.ofNull(), "_\r\n")));
  }

  private static Arbitrary<String> bytes(int maxLength) {
    return Arbitraries.strings().withChars("\r\n\0$*1a\u00ff").ofMaxLength(maxLength);
  }

  private static Arbitrary<Sample> aggregate(char marker, Reply.Type type, Arbitrary<Sample> of) {
    int width = type == Reply.Type.MAP ? 2 : 1;
    return of.list()
        .ofMaxSize(4)
        .map(all -> all.subList(0, all.size() / width * width))
        .map(elements ->
            new Sample(
                Reply.of(type, elements.stream().map(Sample::reply).toList()),
                elements.stream()
                    .map(Sample::wire)
                    .collect(joining("", marker + "" + elements.size() / width + "\r\n", ""))));
  }

  private static Arbitrary<Sample> maybeWithAttributes(Arbitrary<Sample> values) {
    Arbitrary<Sample> attributed =
        Combinators.combine(aggregate('|', Reply.Type.MAP, scalars()), values)
            .as((attributes, value) ->
                new Sample(
                    value.reply().withAttributes(attributes.reply().asList()),
                    attributes.wire() + value.wire()));
    return Arbitraries.oneOf(values, values, values, attributed);
  }

  private static Sample line(char marker, Reply.Type type, String text) {
    return new Sample(Reply.of(type, text.getBytes(ISO_8859_1)), marker + text + "\r\n");
  }

  private static Sample bulk(char marker, Reply.Type type, String text) {
    return new Sample(Reply.of(type, text.getBytes(ISO_8859_1)), payload(marker, text));
  }

  private static String payload(char marker, String text) {
    return marker + "" + text.length() + "\r\n" + text + "\r\n";
  }
}
