package io.keyway.redis.contract;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.keyway.redis.Codec;
import io.keyway.redis.Message;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.Topic;
import io.keyway.redis.commands.ScanOptions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Strings are converted to and from UTF-8 without loss, or the call fails. */
class TextEncodingTest extends ContractTestBase {
  private static final byte[] LATIN_1 = "hunter2 é".getBytes(ISO_8859_1);

  private static void assertCodecFailure(boolean mayHaveRun, Executable call) {
    RedisException failure = assertThrows(RedisException.class, call);
    assertThat(failure.reason()).isEqualTo(RedisException.Reason.CODEC);
    assertThat(failure.mayHaveRun()).isEqualTo(mayHaveRun);
    assertThat(failure.getMessage()).contains("Codec.BYTES").doesNotContain("hunter2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"resp2", "resp3"})
  void aValueThatIsNotUtf8IsRejectedAndStaysReadableAsBytes(String protocol) {
    RedisConnection connection = closeAfter(client("protocol=" + protocol).getConnection());
    var binary = connection.with(Codec.BYTES);
    byte[] large = ("x".repeat(300_000) + "é").getBytes(ISO_8859_1);
    byte[] encodedSurrogate = {(byte) 0xed, (byte) 0xa0, (byte) 0x80};

    for (byte[] value : List.of(LATIN_1, large, encodedSurrogate)) {
      binary.set("key", value);
      assertCodecFailure(true, () -> connection.get("key"));
      assertCodecFailure(true, () -> connection.execute("GET", "key").asString());
      assertCodecFailure(true, () -> Codec.STRING.decode(value));
      assertThat(binary.get("key")).isEqualTo(value);
    }
  }

  @Test
  void aScanFailsOnAnElementThatIsNotUtf8() {
    Redis redis = client().redis();
    redis.with(Codec.BYTES, Codec.BYTES).set(LATIN_1, LATIN_1);
    redis.with(Codec.BYTES).sadd("set", LATIN_1);
    redis.with(Codec.BYTES).hset("hash", Map.of("field", LATIN_1));

    assertCodecFailure(true, () -> redis.scan(ScanOptions.ALL).forEach(redis::unlink));
    assertCodecFailure(true, () -> redis.sscan("set", ScanOptions.ALL).forEach(_ -> {}));
    assertCodecFailure(true, () -> redis.hscan("hash", ScanOptions.ALL).forEach(_ -> {}));
  }

  @Test
  void anUnpairedSurrogateIsRejectedBeforeAnythingIsSent() {
    RedisConnection connection = closeAfter(client().getConnection());

    for (String text : List.of("hunter2\ud83d", "\ude00a", "\ud83da", "\ude00\ud83d")) {
      assertCodecFailure(false, () -> connection.set("key", text));
      assertCodecFailure(false, () -> connection.set(text, "value"));
      assertCodecFailure(false, () -> connection.execute("SET", "key", text));
      assertCodecFailure(false, () -> ScanOptions.matching(text));
      assertCodecFailure(false, () -> Topic.channel(text));
    }
    assertThat(server.countCommandCalls("set")).isZero();
  }

  @Test
  void wellFormedTextRoundTrips() {
    Redis redis = client().redis();

    for (String text :
        List.of("", "?", "Zoë 鍵 😀", "\uFFFD", "\uFEFFa\0", "\uFFFD".repeat(99_999))) {
      redis.set("key", text);
      assertThat(redis.get("key")).isEqualTo(text);
      assertThat(redis.with(Codec.BYTES).get("key")).isEqualTo(text.getBytes(UTF_8));
    }
  }

  @Test
  void aSubscriptionSurvivesAPayloadOrChannelThatIsNotUtf8() throws InterruptedException {
    RedisClient client = client();
    RedisConnection publisher = closeAfter(client.getConnection());
    BlockingQueue<Message<String>> messages = new LinkedBlockingQueue<>();
    closeAfter(client.subscribe(List.of(Topic.pattern("*")), Codec.STRING, messages::add));

    publisher.execute("PUBLISH".getBytes(UTF_8), "news".getBytes(UTF_8), LATIN_1);
    publisher.execute("PUBLISH".getBytes(UTF_8), LATIN_1, "text".getBytes(UTF_8));

    assertThat(messages.poll(LONG.toSeconds(), SECONDS).value()).isEqualTo("text");
  }

  @Test
  void anUnpairedSurrogateIsFoundAtEveryIndex() {
    for (String filler : List.of("a", "é", "鍵")) {
      for (int length : new int[] {0, 7, 8, 23, 300}) {
        for (int index = 0; index <= length; index++) {
          String text = filler.repeat(index) + '\ud800' + filler.repeat(length - index);
          assertCodecFailure(false, () -> Codec.STRING.encode(text));
          String wellFormed = text.replace('\ud800', '?');
          assertThat(Codec.STRING.encode(wellFormed)).isEqualTo(wellFormed.getBytes(UTF_8));
        }
      }
    }
  }
}
