package io.keyway.redis.resp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RespDecoderTest {
  private static final RespLimits TIGHT = new RespLimits(40, 100, 50, 30, 8, 2);

  @Test
  void bothNullsOfResp2AreNull() throws Exception {
    assertThat(Decoding.of("$-1\r\n*-1\r\n*0\r\n"))
        .containsExactly(Reply.ofNull(), Reply.ofNull(), Reply.of(List.of()));
  }

  @Test
  void integersSpanTheWholeRange() throws Exception {
    assertThat(Decoding.of(":-9223372036854775808\r\n:9223372036854775807\r\n:+1\r\n"))
        .containsExactly(Reply.of(Long.MIN_VALUE), Reply.of(Long.MAX_VALUE), Reply.of(1));
  }

  @Test
  void attributesInARowAllBelongToTheNextValue() throws Exception {
    Reply reply = (Reply) Decoding.of("|1\r\n:1\r\n:2\r\n|0\r\n|1\r\n:3\r\n:4\r\n:5\r\n").get(0);

    assertThat(reply.asLong()).isEqualTo(5);
    assertThat(reply.attributes())
        .isEqualTo(Map.of(Reply.of(1), Reply.of(2), Reply.of(3), Reply.of(4)));
  }

  @Test
  void aPushInsideAnArrayIsNoElementOfIt() throws Exception {
    assertThat(Decoding.of("*2\r\n:1\r\n>1\r\n:9\r\n:2\r\n"))
        .containsExactly(
            Reply.of(Reply.Type.PUSH, List.of(Reply.of(9))),
            Reply.of(List.of(Reply.of(1), Reply.of(2))));
  }

  static Stream<Arguments> oversized() {
    String thirty = "$30\r\n" + "x".repeat(30) + "\r\n";
    return Stream.of(
        arguments("maxBulkBytes", "$51\r\n" + "x".repeat(51) + "\r\n"),
        arguments("maxBufferBytes", "$41\r\n" + "x".repeat(41) + "\r\n"),
        arguments("maxMessageBytes", "*4\r\n" + thirty.repeat(4)),
        arguments("maxLineBytes", "+" + "x".repeat(200) + "\r\n"),
        arguments("maxValues", "*9\r\n" + ":1\r\n".repeat(9)),
        arguments("maxValues", "%5\r\n|1\r\n_\r\n_\r\n>1\r\n_\r\n" + "*0\r\n".repeat(10)),
        arguments("maxDepth", "*1\r\n*1\r\n*1\r\n:1\r\n"));
  }

  @ParameterizedTest
  @MethodSource("oversized")
  void aReplyPastALimitIsSkippedAndTheNextOneArrives(String limit, String wire) throws Exception {
    for (int piece : new int[] {1, 7, 1000}) {
      assertThat(new Decoding(TIGHT).feed(wire + ":7\r\n", piece).events)
          .containsExactly(limit, "skipped reply", Reply.of(7));
    }
  }

  @Test
  void aReplyExactlyAtTheLimitsPasses() throws Exception {
    String wire = "*2\r\n$40\r\n" + "x".repeat(40) + "\r\n*6\r\n" + "_\r\n".repeat(6);

    assertThat(new Decoding(TIGHT).feed(wire, 3).events).singleElement().isInstanceOf(Reply.class);
  }

  @Test
  void anOversizedPushTakesNoRepliesPlace() throws Exception {
    assertThat(new Decoding(TIGHT).feed(">9\r\n" + "_\r\n".repeat(9) + ":7\r\n", 5).events)
        .containsExactly("maxValues", "skipped push", Reply.of(7));
  }

  @Test
  void aLengthThatNeverEndsCannotBeSkipped() {
    assertThatThrownBy(() -> new Decoding(TIGHT).feed("$" + "1".repeat(40), 1))
        .hasMessageContaining("maxLineBytes");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HTTP/1.1 400",
        "+OK\n",
        "\r\n",
        ":\r\n",
        ":1x\r\n",
        ":9223372036854775808\r\n",
        "$-2\r\n",
        "$?\r\n",
        "$1\r\nab\r\n",
        "#x\r\n",
        "=2\r\nab\r\n",
        "|-1\r\n"
      })
  void malformedInputIsAProtocolError(String wire) {
    assertThatThrownBy(() -> Decoding.of(wire))
        .isInstanceOfSatisfying(
            FramingException.class, e -> assertThat(e.reason()).isEqualTo(Reason.PROTOCOL));
  }
}
