package io.keyway.redis.cdi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.keyway.redis.Codec;
import jakarta.enterprise.util.TypeLiteral;
import jakarta.json.Json;
import jakarta.json.JsonObject;
import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import jakarta.json.bind.JsonbException;
import jakarta.json.bind.annotation.JsonbCreator;
import jakarta.json.bind.annotation.JsonbDateFormat;
import jakarta.json.bind.annotation.JsonbProperty;
import jakarta.json.bind.annotation.JsonbSubtype;
import jakarta.json.bind.annotation.JsonbTransient;
import jakarta.json.bind.annotation.JsonbTypeInfo;
import java.math.BigDecimal;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssertAlternative;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A value comes back equal or is refused, and JSON for another class is not misread. */
public class JsonCodecChecksTest {
  public static class GettersOnly {
    private String name = "initial";

    public String getName() {
      return name;
    }
  }

  public static class Animal {
    public String name = "initial";
  }

  public static class Dog extends Animal {
    public String breed = "hunter2";
  }

  public record Owner(List<Animal> pets) {}

  public record TwoConstructors(String name, int count) {
    public TwoConstructors(String name) {
      this(name, 1);
    }
  }

  public record Untyped(Map<String, Object> values) {}

  public record Numbers(int count, long total, short small, float ratio, Set<Integer> ids) {}

  public record Price(String name, int cents) {}

  public record RenamedNumber(String name, int amount) {}

  public record RenamedText(String title, int cents) {}

  public record AddedText(String name, int cents, String currency) {}

  public record RemovedText(int cents) {}

  public record Formatted(@JsonbDateFormat("yyyy-MM-dd HH:mm") LocalDateTime time) {}

  public record Measurement(double value) {}

  public static class Node {
    public Node next;
  }

  @JsonbTypeInfo(@JsonbSubtype(alias = "circle", type = Circle.class))
  public interface Figure {}

  public static class Circle implements Figure {
    public int radius;
  }

  public static class Annotated {
    static final AtomicInteger CREATED_COUNT = new AtomicInteger();

    private final String name;
    @JsonbTransient public Object attachment;
    transient int cachedHash;

    @JsonbCreator
    public Annotated(@JsonbProperty("name") String name) {
      this.name = name;
      CREATED_COUNT.incrementAndGet();
    }

    public String getName() {
      return name;
    }

    public boolean isBlank() {
      return name.isBlank();
    }
  }

  public record Common(
      BigDecimal amount,
      UUID id,
      LocalDate day,
      ZonedDateTime time,
      Duration duration,
      Date date,
      URI uri,
      TimeUnit unit,
      Optional<String> note,
      Set<Price> prices,
      Map<Integer, List<Price>> history,
      JsonObject json,
      long large,
      char letter,
      String absent) {}

  @Test
  void commonTypesComeBackEqual() {
    Codec<Common> codec = JsonCodec.of(Common.class);
    var value =
        new Common(
            new BigDecimal("1.10"),
            UUID.randomUUID(),
            LocalDate.of(2026, 1, 2),
            ZonedDateTime.parse("2026-01-02T03:04:05.123456789+01:00[Europe/Paris]"),
            Duration.ofMillis(1500),
            Date.from(Instant.ofEpochMilli(1_700_000_000_123L)),
            URI.create("urn:a"),
            TimeUnit.DAYS,
            Optional.empty(),
            Set.of(new Price("a", 0), new Price(null, 2), new Price("c", 3)),
            Map.of(1, List.of(new Price("a", 1)), 2, List.of()),
            Json.createObjectBuilder().add("a", 1).addNull("b").build(),
            Long.MAX_VALUE,
            'x',
            null);

    assertThat(codec.decode(codec.encode(value))).isEqualTo(value);
    assertThat(codec.forCache().decode(codec.forCache().encode(value))).isEqualTo(value);
  }

  @Test
  void scalarsAndArraysComeBackEqual() {
    Codec<Integer> numbers = JsonCodec.of(int.class).forCache();
    Codec<byte[]> arrays = JsonCodec.of(byte[].class);

    assertThat(numbers.decode(numbers.encode(7))).isEqualTo(7);
    assertThat(arrays.decode(arrays.encode(new byte[] {-1, 0}))).containsExactly(-1, 0);
  }

  @Test
  void aFieldWithoutASetterIsRefusedEvenAfterItsInitialValuePassed() {
    Codec<GettersOnly> codec = JsonCodec.of(GettersOnly.class);
    var value = new GettersOnly();
    codec.encode(value);
    codec.encode(value);
    value.name = "hunter2";

    assertRefused(codec, value).withMessageContaining("name").withMessageContaining("setter");
  }

  @Test
  void aSubclassIsRefusedAtAnyDepthAfterItsParentPassed() {
    Codec<Owner> codec = JsonCodec.of(Owner.class);
    codec.encode(new Owner(List.of(new Animal())));
    codec.encode(new Owner(List.of(new Animal(), new Animal())));

    assertRefused(codec, new Owner(List.of(new Dog())))
        .withMessageContainingAll("pets[]", "Dog", "Animal");
    assertRefused(JsonCodec.of(Animal.class), new Dog());
  }

  @Test
  void aNullThatAnInitializerWouldReplaceIsRefused() {
    var animal = new Animal();
    animal.name = null;

    assertRefused(JsonCodec.of(Animal.class), animal).withMessageContaining("null");
  }

  @Test
  void aRecordThatCannotBeConstructedIsRefused() {
    assertRefused(JsonCodec.of(TwoConstructors.class), new TwoConstructors("hunter2"))
        .withMessageContaining("@JsonbCreator");
  }

  @Test
  void aNumberThatWouldChangeItsClassIsRefused() {
    Codec<Untyped> codec = JsonCodec.of(Untyped.class);
    codec.encode(new Untyped(Map.of("a", "text")));

    assertRefused(codec, new Untyped(Map.of("hunter2", 1))).withMessageContaining("BigDecimal");
  }

  @Test
  void lossesThatDependOnTheValueAreRefusedAfterOtherValuesPassed() {
    Codec<Formatted> times = JsonCodec.of(Formatted.class);
    Codec<Price> prices = JsonCodec.of(Price.class);
    for (int i = 0; i < 3; i++) {
      times.encode(new Formatted(LocalDateTime.of(2026, 1, 2, 3, i)));
      prices.encode(new Price("name" + i, i));
    }

    assertRefused(times, new Formatted(LocalDateTime.of(2026, 1, 2, 3, 4, 5)));
    assertRefused(prices, new Price("unpaired \ud83c", 1));
  }

  @ParameterizedTest
  @ValueSource(doubles = {Double.NaN, Double.NEGATIVE_INFINITY, -0.0, Double.MIN_VALUE})
  void aSpecialDoubleComesBackEqualOrIsRefused(double special) {
    Codec<Measurement> codec = JsonCodec.of(Measurement.class);
    codec.encode(new Measurement(1));
    codec.encode(new Measurement(2));
    byte[] stored;
    try {
      stored = codec.encode(new Measurement(special));
    } catch (JsonbException _) {
      return;
    }

    assertThat(codec.decode(stored)).isEqualTo(new Measurement(special));
  }

  @Test
  void aCycleIsRefused() {
    var node = new Node();
    node.next = node;

    assertRefused(JsonCodec.of(Node.class), node).withMessageContaining("cycle");
  }

  @Test
  void declaredSubtypesComeBackAsThemselves() {
    Codec<List<Figure>> codec = JsonCodec.of(new TypeLiteral<List<Figure>>() {}.getType());

    assertThat(codec.decode(codec.encode(List.of(new Circle()))))
        .singleElement()
        .isInstanceOf(Circle.class);
  }

  @Test
  void transientFieldsAreIgnoredAndAClassIsNotReadBackForEachValue() {
    Codec<Annotated> codec = JsonCodec.of(Annotated.class);
    List<Annotated> values = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      values.add(new Annotated("name" + i));
      values.getLast().attachment = new Object();
      values.getLast().cachedHash = i;
    }
    int createdBefore = Annotated.CREATED_COUNT.get();

    values.forEach(codec::encode);

    assertThat(Annotated.CREATED_COUNT.get() - createdBefore).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'count':5000000000,'total':1,'small':1,'ratio':1,'ids':[]}",
        "{'count':1.5,'total':1,'small':1,'ratio':1,'ids':[]}",
        "{'count':null,'total':1,'small':1,'ratio':1,'ids':[]}",
        "{'count':1,'total':1e30,'small':1,'ratio':1,'ids':[]}",
        "{'count':1,'total':1,'small':70000,'ratio':1,'ids':[]}",
        "{'count':1,'total':1,'small':1,'ratio':1e300,'ids':[]}",
        "{'count':1,'total':1,'small':1,'ratio':1,'ids':[9,5000000000,3]}"
      })
  void aNumberOutOfRangeIsAnError(String json) throws Exception {
    try (Jsonb jsonb = JsonbBuilder.create()) {
      assertUnreadable(JsonCodec.of(Numbers.class), toBytes(json));
      assertUnreadable(JsonCodec.of(Numbers.class, jsonb), toBytes(json));
      assertUnreadable(JsonCodec.of(Numbers.class).forCache(), toBytes(json));
    }
  }

  @Test
  void aScalarOutOfRangeIsAnError() {
    assertUnreadable(JsonCodec.of(Integer.class), toBytes("5000000000"));
  }

  @Test
  void otherNotationsOfANumberAreRead() {
    byte[] stored =
        toBytes("{'total':1e3, 'count':2.0, 'small':0, 'ratio':0.1234567891, 'ids':[9,3]}");

    assertThat(JsonCodec.of(Numbers.class).decode(stored))
        .isEqualTo(new Numbers(2, 1000, (short) 0, 0.12345679f, Set.of(3, 9)));
  }

  @Test
  void aCacheEntryForAnotherShapeIsUnreadable() {
    byte[] entry = JsonCodec.of(Price.class).forCache().encode(new Price("tea", 250));

    for (Class<?> changed :
        List.of(RenamedNumber.class, RenamedText.class, AddedText.class, RemovedText.class)) {
      assertUnreadable(JsonCodec.of(changed).forCache(), entry);
    }
  }

  @Test
  void jsonAsVersion1StoredItIsReadUnlessAFieldWasRenamed() {
    byte[] stored = toBytes("{'cents':250,'name':'tea'}");

    assertThat(JsonCodec.of(Price.class).forCache().decode(stored))
        .isEqualTo(new Price("tea", 250));
    assertThat(JsonCodec.of(AddedText.class).forCache().decode(stored).currency()).isNull();
    assertThat(JsonCodec.of(RemovedText.class).decode(stored).cents()).isEqualTo(250);
    assertThat(JsonCodec.of(Annotated.class).decode(stored).getName()).isEqualTo("tea");
    assertUnreadable(JsonCodec.of(RenamedNumber.class), stored).withMessageContaining("amount");
    assertUnreadable(JsonCodec.of(RenamedText.class), stored).withMessageContaining("title");
    assertUnreadable(JsonCodec.of(RenamedText.class).forCache(), stored);
  }

  @Test
  void aCacheEntryIsStillJsonForAVersion1Reader() throws Exception {
    byte[] entry = JsonCodec.of(Price.class).forCache().encode(new Price("tea", 250));

    try (Jsonb jsonb = JsonbBuilder.create()) {
      assertThat(jsonb.fromJson(new String(entry, UTF_8), Price.class))
          .isEqualTo(new Price("tea", 250));
    }
  }

  private static byte[] toBytes(String json) {
    return json.replace('\'', '"').getBytes(UTF_8);
  }

  private static <T> ThrowableAssertAlternative<JsonbException> assertRefused(
      Codec<T> codec, T value) {
    return assertThatExceptionOfType(JsonbException.class)
        .isThrownBy(() -> codec.encode(value))
        .withMessageNotContaining("hunter2")
        .withNoCause();
  }

  private static ThrowableAssertAlternative<JsonbException> assertUnreadable(
      Codec<?> codec, byte[] stored) {
    return assertThatExceptionOfType(JsonbException.class)
        .isThrownBy(() -> codec.decode(stored))
        .withMessageNotContaining("5000000000");
  }
}
