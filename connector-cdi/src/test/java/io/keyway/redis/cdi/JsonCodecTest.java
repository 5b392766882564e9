package io.keyway.redis.cdi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Codec;
import io.keyway.redis.Codecs;
import io.keyway.redis.RedisException;
import io.keyway.redis.Reply;
import jakarta.enterprise.util.TypeLiteral;
import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import jakarta.json.bind.JsonbConfig;
import jakarta.json.bind.JsonbException;
import jakarta.json.bind.config.PropertyNamingStrategy;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

public class JsonCodecTest {
  public record Line(String product, int quantity) {}

  public record Order(Instant placed, List<Line> lines) {}

  private static final Codec<Line> LINE = JsonCodec.of(Line.class);

  @Test
  void nestedRecordsRoundTrip() {
    Codec<Order> codec = JsonCodec.of(Order.class);
    Order order = new Order(Instant.ofEpochSecond(1_700_000_000), List.of(new Line("tea", 2)));

    assertThat(codec.decode(codec.encode(order))).isEqualTo(order);
  }

  @Test
  void textIsStoredAsUtf8() {
    Line line = new Line("thé \"緑茶\" 🍵", 1);
    byte[] stored = "{\"product\":\"thé \\\"緑茶\\\" 🍵\",\"quantity\":1}".getBytes(UTF_8);

    assertThat(LINE.encode(line)).isEqualTo(stored);
    assertThat(LINE.decode(stored)).isEqualTo(line);
  }

  @Test
  void aGenericTypeKeepsItsElementType() {
    Codec<Map<String, List<Line>>> codec =
        JsonCodec.of(new TypeLiteral<Map<String, List<Line>>>() {}.getType());
    Map<String, List<Line>> carts = Map.of("cart", List.of(new Line("tea", 2)));

    assertThat(codec.decode(codec.encode(carts))).isEqualTo(carts);
  }

  @Test
  void theCallersJsonbDefinesTheMapping() throws Exception {
    JsonbConfig config =
        new JsonbConfig().withPropertyNamingStrategy(PropertyNamingStrategy.UPPER_CAMEL_CASE);
    try (Jsonb jsonb = JsonbBuilder.create(config)) {
      assertThat(JsonCodec.of(Line.class, jsonb).encode(new Line("tea", 2)))
          .asString(UTF_8)
          .isEqualTo("{\"Product\":\"tea\",\"Quantity\":2}");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "null",
        "hunter2",
        "[\"hunter2\"]",
        "{\"product\":\"hunter2\"",
        "{\"product\":\"tea\",\"quantity\":\"hunter2\"}"
      })
  void invalidJsonErrorNamesTheTypeAndNotTheValue(String stored) {
    assertThatExceptionOfType(JsonbException.class)
        .isThrownBy(() -> LINE.decode(stored.getBytes(UTF_8)))
        .withMessageContaining(Line.class.getName())
        .withMessageNotContaining("hunter2")
        .withNoCause();
  }

  @Test
  void invalidStoredBytesFailATypedCommandAsACodecError() {
    Reply serialized =
        Reply.of(Reply.Type.BULK_STRING, new byte[] {(byte) 0xac, (byte) 0xed, 0, 5});

    assertThatExceptionOfType(RedisException.class)
        .isThrownBy(() -> new Codecs<>(Codec.STRING, LINE).value(serialized))
        .extracting(RedisException::reason)
        .isEqualTo(RedisException.Reason.CODEC);
  }

  @Test
  void anUnreferencedCodecDoesNotRetainItsApplicationsClassLoader() throws Exception {
    WeakReference<ClassLoader> application = useACodecInAnotherClassLoader();

    await()
        .until(() -> {
          System.gc();
          return application.refersTo(null);
        });
  }

  private static WeakReference<ClassLoader> useACodecInAnotherClassLoader() throws Exception {
    URL[] testClasses = {Line.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader loader = new URLClassLoader(testClasses, null)) {
      assertRoundTrip(loader.loadClass(Line.class.getName()));
      return new WeakReference<>(loader);
    }
  }

  private static <T> void assertRoundTrip(Class<T> type) {
    Codec<T> codec = JsonCodec.of(type);
    byte[] stored = LINE.encode(new Line("tea", 2));
    assertThat(codec.encode(codec.decode(stored))).isEqualTo(stored);
  }

  @Test
  void jsonThatIsNotUtf8IsRejected() {
    byte[] latin1 = {'"', (byte) 0xe9, '"'};

    assertThatExceptionOfType(JsonbException.class)
        .isThrownBy(() -> JsonCodec.of(String.class).decode(latin1));
  }
}
