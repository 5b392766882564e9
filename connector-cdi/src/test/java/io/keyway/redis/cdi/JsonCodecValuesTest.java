package io.keyway.redis.cdi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.Codec;
import jakarta.json.bind.JsonbException;
import jakarta.json.bind.annotation.JsonbCreator;
import jakarta.json.bind.annotation.JsonbProperty;
import jakarta.json.bind.annotation.JsonbSubtype;
import jakarta.json.bind.annotation.JsonbTransient;
import jakarta.json.bind.annotation.JsonbTypeInfo;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Date;
import java.util.Deque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Earlier values of a class must not hide the loss of a later one. */
public class JsonCodecValuesTest {
  public enum Status {
    OPEN,
    PAID {
      @Override
      public String toString() {
        return "paid";
      }
    }
  }

  public record Page<T>(List<T> items, int total) {}

  public record Line(String product, BigDecimal price) {}

  public static class Entity<K> {
    public K id;
  }

  public static class Customer extends Entity<Long> {
    public Page<Line> lines;
    public Optional<Line> lastLine = Optional.empty();
    public Map<String, List<Set<Status>>> nested;
    public Map<Status, Integer> counts;
    public EnumSet<DayOfWeek> days;
    public Map<UUID, LocalDate> dates;
    public SortedSet<String> tags;
    public Deque<String> queue;
    public List<String> withNull;
    public Object attributes;
    public int[][] matrix;
    public BigInteger large;
    public Instant instant;
    public OffsetDateTime offsetTime;
    public LocalTime localTime;
    public Period period;
    public ZoneId zone;
    public Timestamp timestamp;
  }

  @Test
  void genericsInheritanceAndNestedCollectionsComeBackEqual() {
    var line = new Line("tea", new BigDecimal("2.50"));
    var value = new Customer();
    value.id = 5_000_000_000L;
    value.lines = new Page<>(List.of(line), 1);
    value.lastLine = Optional.of(line);
    value.nested = Map.of("a", List.of(Set.of(Status.OPEN, Status.PAID), Set.of()));
    value.counts = new EnumMap<>(Map.of(Status.PAID, 0));
    value.days = EnumSet.of(DayOfWeek.MONDAY);
    value.dates = Map.of(new UUID(1, 2), LocalDate.of(2026, 1, 2));
    value.tags = new TreeSet<>(Set.of("b", "a"));
    value.queue = new ArrayDeque<>(List.of("b", "a"));
    value.withNull = Arrays.asList("a", null);
    value.attributes = Map.of("a", List.of("text", true, BigDecimal.ONE));
    value.matrix = new int[][] {{0, 1}, {}};
    value.large = BigInteger.TEN.pow(30);
    value.instant = Instant.ofEpochSecond(1, 123_456_789);
    value.offsetTime = OffsetDateTime.parse("2026-01-02T03:04:05.000000006+05:30");
    value.localTime = LocalTime.of(1, 2, 3, 4);
    value.period = Period.of(1, -2, 3);
    value.zone = ZoneId.of("Europe/Paris");
    value.timestamp = new Timestamp(1_700_000_000_123L);
    Codec<Customer> codec = JsonCodec.of(Customer.class);

    for (Codec<Customer> each : List.of(codec, codec.forCache())) {
      assertThat(each.decode(each.encode(value))).usingRecursiveComparison().isEqualTo(value);
    }
  }

  public static class Scalars {
    public OptionalInt optionalInt;
    public OptionalDouble optionalDouble;
    public double[] doubles;
    public float[] floats;
    public java.sql.Date sqlDate;
    public Timestamp timestamp;
    public Date date;
    public Instant instant;
    public LocalDate day;
    public OffsetDateTime offsetTime;
    public ZonedDateTime zonedTime;
    public Duration duration;
    public BigDecimal decimal;
    public Character letter;
    public Map<String, String> map;
    public List<Optional<String>> optionals;
  }

  record Sequence(String field, List<Object> values) {
    Sequence(String field, Object first, Object second, Object edgeCase) {
      this(field, List.of(first, second, edgeCase));
    }

    @Override
    public String toString() {
      return field;
    }
  }

  @SuppressWarnings("JavaUtilDate")
  static Stream<Sequence> listSequences() {
    Timestamp precise = Timestamp.from(Instant.ofEpochSecond(1, 123_456_789));
    ZonedDateTime overlap = ZonedDateTime.parse("2026-10-25T02:30+02:00[Europe/Paris]");
    java.sql.Date day = java.sql.Date.valueOf("2026-01-02");
    return Stream.of(
        new Sequence("optionalInt", OptionalInt.of(1), OptionalInt.of(2), OptionalInt.empty()),
        new Sequence(
            "optionalDouble", OptionalDouble.of(1), OptionalDouble.of(2), OptionalDouble.of(-0.0)),
        new Sequence("doubles", new double[] {1}, new double[] {2}, new double[] {-0.0}),
        new Sequence("floats", new float[] {1}, new float[] {2}, new float[] {Float.NaN}),
        new Sequence(
            "sqlDate",
            day,
            java.sql.Date.valueOf("2026-01-03"),
            new java.sql.Date(day.getTime() + 1)),
        new Sequence("timestamp", new Timestamp(1), new Timestamp(2), precise),
        new Sequence("date", new Date(1), new Date(2), new Date(Long.MIN_VALUE)),
        new Sequence("instant", Instant.EPOCH, Instant.ofEpochSecond(1), Instant.MAX),
        new Sequence(
            "zonedTime", overlap.minusDays(1), overlap, overlap.withLaterOffsetAtOverlap()),
        new Sequence("day", LocalDate.EPOCH, LocalDate.of(2026, 1, 2), LocalDate.MAX),
        new Sequence(
            "offsetTime",
            overlap.toOffsetDateTime(),
            overlap.minusDays(1).toOffsetDateTime(),
            OffsetDateTime.MAX),
        new Sequence("duration", Duration.ZERO, Duration.ofDays(1), Duration.ofNanos(-1)),
        new Sequence("decimal", BigDecimal.ONE, BigDecimal.TEN, new BigDecimal("1.0E+400")),
        new Sequence("letter", 'a', 'b', '\0'),
        new Sequence(
            "map",
            Map.of("a", "b"),
            Map.of("c", "d", "e", "f"),
            Collections.singletonMap(null, "a")),
        new Sequence(
            "optionals",
            List.of(Optional.of("a")),
            List.of(Optional.of("b"), Optional.of("c")),
            List.of(Optional.empty())));
  }

  @ParameterizedTest
  @MethodSource("listSequences")
  void anEdgeCaseComesBackEqualOrIsRefusedAfterOtherValuesPassed(Sequence sequence)
      throws ReflectiveOperationException {
    Codec<Scalars> codec = JsonCodec.of(Scalars.class);
    var field = Scalars.class.getField(sequence.field());
    for (Object each : sequence.values()) {
      var value = new Scalars();
      field.set(value, each);
      byte[] stored;
      try {
        stored = codec.encode(value);
      } catch (JsonbException _) {
        continue;
      }
      assertThat(field.get(codec.decode(stored))).isEqualTo(each);
    }
  }

  @Test
  void aTimestampInADateFieldComesBackAsAnEqualDateOrIsRefusedWithAdvice() {
    Codec<Scalars> codec = JsonCodec.of(Scalars.class);
    var value = new Scalars();
    for (long millis : List.of(1_700_000_000_123L, -1L, 0L)) {
      value.date = new Timestamp(millis);
      assertThat(codec.decode(codec.encode(value)).date).isEqualTo(value.date);
    }

    value.date = Timestamp.from(Instant.ofEpochSecond(1, 123_456_000));

    assertThatThrownBy(() -> codec.encode(value))
        .hasMessageContainingAll("value.date", "Declare it as Instant");
  }

  public static class WithoutSetters {
    private long id;
    private String code = "Aa";
    private List<String> roles = List.of("reader", "writer");

    public long getId() {
      return id;
    }

    public String getCode() {
      return code;
    }

    public List<String> getRoles() {
      return roles;
    }
  }

  @Test
  void aValueWithTheHashCodeOfTheInitialValueIsRefused() {
    var otherId = new WithoutSetters();
    otherId.id = -1;
    var otherCode = new WithoutSetters();
    otherCode.code = "BB";

    assertLastRefused(WithoutSetters.class, new WithoutSetters(), otherId);
    assertLastRefused(WithoutSetters.class, new WithoutSetters(), otherCode);
  }

  public static class GettersOnly {
    private String name;
    private int cents;

    public String getName() {
      return name;
    }

    public int getCents() {
      return cents;
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"cents\":0,\"name\":\"tea\"}", "{\"cents\":250}"})
  void aVersion1EntryForAFieldWithoutASetterIsUnreadable(String json) {
    assertThatExceptionOfType(JsonbException.class)
        .isThrownBy(() -> JsonCodec.of(GettersOnly.class).forCache().decode(json.getBytes(UTF_8)))
        .withMessageContaining("setter");
  }

  @Test
  void theElementsOfAnInitializerDoNotVerifyEachOther() {
    var value = new WithoutSetters();
    value.roles = List.of("guest", "auditor");

    assertLastRefused(WithoutSetters.class, new WithoutSetters(), new WithoutSetters(), value);
  }

  @JsonbTypeInfo({
    @JsonbSubtype(alias = "card", type = Card.class),
    @JsonbSubtype(alias = "cash", type = Cash.class)
  })
  public abstract static class Payment {
    int cents;

    public int getCents() {
      return cents;
    }
  }

  public static class Card extends Payment {
    @JsonbCreator
    public Card(@JsonbProperty("cents") int cents) {
      this.cents = cents;
    }
  }

  public static class Cash extends Payment {}

  public record Receipt(Payment payment) {}

  @Test
  void aDeclaredSubtypeComesBackAsItselfAtTheRootAndInAField() {
    Codec<Payment> payments = JsonCodec.of(Payment.class);
    Codec<Receipt> receipts = JsonCodec.of(Receipt.class);

    assertThat(receipts.decode(receipts.encode(new Receipt(new Card(1)))).payment())
        .isInstanceOf(Card.class);
    assertThat(payments.decode(payments.encode(new Card(1)))).isInstanceOf(Card.class);
  }

  @Test
  void oneSubclassDoesNotVerifyAnInheritedFieldForAnother() {
    var value = new Cash();
    value.cents = 250;

    assertLastRefused(Payment.class, new Card(1), new Card(2), new Cash(), value);
  }

  public static class Child {
    public String name;
    @JsonbTransient public Line parent;

    public String getParentProduct() {
      return parent.product();
    }
  }

  @Test
  void aGetterThatNeedsATransientFieldDoesNotPreventReading() {
    Codec<Child> codec = JsonCodec.of(Child.class);
    var value = new Child();
    value.name = "a";
    value.parent = new Line("tea", BigDecimal.ONE);
    byte[] version1 = "{\"name\":\"a\",\"parentProduct\":\"tea\"}".getBytes(UTF_8);

    assertThat(codec.decode(codec.encode(value)).name).isEqualTo("a");
    assertThat(codec.forCache().decode(version1).name).isEqualTo("a");
  }

  public static class CentsProperty {
    private int value = 1;

    public int getCents() {
      return value;
    }

    public void setCents(int cents) {
      value = cents;
    }
  }

  public static class AmountProperty {
    private int value;

    public int getAmount() {
      return value;
    }

    public void setAmount(int amount) {
      value = amount;
    }
  }

  @Test
  void aCacheEntryIsUnreadableAfterOnlyTheAccessorsWereRenamed() {
    byte[] entry = JsonCodec.of(CentsProperty.class).forCache().encode(new CentsProperty());

    assertThatExceptionOfType(JsonbException.class)
        .isThrownBy(() -> JsonCodec.of(AmountProperty.class).forCache().decode(entry));
  }

  @SafeVarargs
  private static <T> void assertLastRefused(Class<T> type, T... values) {
    Codec<T> codec = JsonCodec.of(type);
    for (int i = 0; i < values.length - 1; i++) {
      codec.encode(values[i]);
    }
    assertThatExceptionOfType(JsonbException.class)
        .isThrownBy(() -> codec.encode(values[values.length - 1]))
        .withMessageContaining("setter");
  }
}
