package io.keyway.redis.jcache.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.keyway.redis.serialization.SerializationCodec;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.api.Test;

@SuppressWarnings("JavaUtilDate")
class KeyEncoderTest {
  private final KeyEncoder encoder = new KeyEncoder(SerializationCodec.of(Object.class));

  record Pair(Object first, Object second) implements Serializable {}

  /** Its state is transient, so only its serialized form has it. */
  static final class CustomPair implements Serializable {
    private final transient Pair pair;

    CustomPair(Object first, Object second) {
      pair = new Pair(first, second);
    }

    private void writeObject(ObjectOutputStream output) throws IOException {
      output.writeObject(pair.first());
      output.writeObject(pair.second());
    }
  }

  static final class CachedHash implements Serializable {
    private int hash;

    @Override
    public boolean equals(Object other) {
      return other instanceof CachedHash;
    }

    @Override
    public int hashCode() {
      hash = hash == 0 ? 7 : hash;
      return hash;
    }
  }

  static class Entity implements Serializable {
    final Long id;

    Entity(Long id) {
      this.id = id;
    }

    @Override
    public boolean equals(Object other) {
      return this == other
          || (other instanceof Entity entity && id != null && id.equals(entity.id));
    }

    @Override
    public int hashCode() {
      return 1;
    }
  }

  static class Customer extends Entity {
    final Object name;

    Customer(Long id, Object name) {
      super(id);
      this.name = name;
    }
  }

  /** Its {@code equals} is not transitive: it compares the names if either id is null. */
  static final class IdOrName extends Customer {
    IdOrName(Long id, String name) {
      super(id, name);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof IdOrName key
          && ((id == null || key.id == null) ? Objects.equals(name, key.name) : id.equals(key.id));
    }

    @Override
    public int hashCode() {
      return 1;
    }
  }

  /** Its {@code equals} reads a field that the customer's {@code equals} ignores. */
  static final class NameQuery implements Serializable {
    private final Customer customer;

    NameQuery(Customer customer) {
      this.customer = customer;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof NameQuery query && customer.name.equals(query.customer.name);
    }

    @Override
    public int hashCode() {
      return customer.name.hashCode();
    }
  }

  static final class TransientState implements Serializable {
    private final transient String tenant;
    final transient Object unrelated = new Object();

    TransientState(String tenant) {
      this.tenant = tenant;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof TransientState key && tenant.equals(key.tenant);
    }

    @Override
    public int hashCode() {
      return tenant.hashCode();
    }
  }

  private void assertSameText(Object first, Object second) {
    assertThat(encoder.encode(first)).isEqualTo(encoder.encode(second));
    assertThat(encoder.encode(new Pair(first, first)))
        .isEqualTo(encoder.encode(new Pair(first, second)));
    assertThat(encoder.encode(new CustomPair(first, first)))
        .isEqualTo(encoder.encode(new CustomPair(first, second)));
  }

  @Test
  void equalKeysHaveTheSameText() {
    assertSameText("ab", String.join("", "a", "b"));
    assertSameText(List.of(1, 2), new ArrayList<>(List.of(1, 2)));
    assertSameText(Set.of("a", "b", "c"), new LinkedHashSet<>(List.of("c", "a", "b")));
    assertSameText(EnumSet.of(DayOfWeek.MONDAY), Set.of(DayOfWeek.MONDAY));
    Map<String, Integer> oversized = new HashMap<>(4096);
    oversized.putAll(Map.of("x", 1, "y", 2));
    assertSameText(oversized, new TreeMap<>(oversized).descendingMap());
    assertSameText(new Date(5), new java.sql.Date(5));
    assertSameText(LocalDate.of(2020, 1, 2), LocalDate.parse("2020-01-02"));
    assertSameText(Locale.GERMANY, new Locale.Builder().setLanguageTag("de-DE").build());
    assertSameText(new int[] {1}, new int[] {1});
    var hashed = new CachedHash();
    assertThat(hashed.hashCode()).isEqualTo(7);
    assertSameText(hashed, new CachedHash());
  }

  @Test
  void aFieldThatEqualsIgnoresIsOmitted() {
    var original = new Customer(1L, "original");
    var renamed = new Customer(1L, "renamed");

    assertThat(encoder.encode(original))
        .isEqualTo("%s(%s.id=1L)", Customer.class.getName(), Entity.class.getName())
        .isEqualTo(encoder.encode(renamed))
        .isEqualTo(encoder.encode(new Customer(1L, null)))
        .isEqualTo(encoder.encode(new Customer(1L, new Object())));
    assertThat(encoder.encode(new DefaultCacheKey(new Object[] {new Pair(List.of(original), 1)})))
        .isEqualTo(
            encoder.encode(new DefaultCacheKey(new Object[] {new Pair(List.of(renamed), 1)})));
    assertThat(original.name).isEqualTo("original");
  }

  @Test
  void aFieldThatEqualsComparesIsEncoded() {
    List<Object> keys =
        List.of(
            new Customer(1L, "a"),
            new Customer(2L, "a"),
            new Customer(null, "a"),
            new Customer(null, "b"),
            new IdOrName(1L, "a"),
            new IdOrName(2L, "a"),
            new NameQuery(new Customer(1L, "a")),
            new NameQuery(new Customer(1L, "b")),
            new TransientState("a"),
            new TransientState("b"),
            new CustomPair(new TransientState("a"), 1),
            new CustomPair(new TransientState("b"), 1));

    assertThat(keys.stream().map(encoder::encode)).doesNotHaveDuplicates();
    assertSameText(new TransientState("a"), new TransientState("a"));
  }

  @Test
  void differentKeysHaveDifferentTexts() {
    List<Object> keys =
        List.of(
            1,
            1L,
            (short) 1,
            (byte) 1,
            1.0,
            1f,
            '1',
            "1",
            "1L",
            "\"1\"",
            true,
            "true",
            "null",
            "",
            0.0,
            -0.0,
            new BigDecimal("1.0"),
            new BigDecimal("1.00"),
            "\uD800",
            "\uD801",
            "?",
            "\\ud800",
            List.of("a,b"),
            List.of("a", "b"),
            List.of("a\",\"b"),
            Set.of("a", "b"),
            Map.of("a", "b"),
            List.of(),
            Set.of(),
            Arrays.asList((Object) null),
            List.of("null"),
            new byte[] {1},
            new int[] {1},
            new long[] {1},
            new Integer[] {1},
            new Date(0),
            new Timestamp(0),
            new UUID(0, 1),
            new UUID(0, 1).toString(),
            DayOfWeek.MONDAY,
            "MONDAY",
            new Pair("Aa", 1),
            new Pair("BB", 1),
            new Pair(1, "Aa"),
            new CustomPair(1, 2),
            new CustomPair(2, 1),
            Locale.UK,
            Locale.US,
            "x".repeat(500),
            "x".repeat(501),
            new DefaultCacheKey(new Object[] {"a", "b"}),
            new DefaultCacheKey(new Object[] {List.of("a", "b")}));

    assertThat(keys.stream().map(encoder::encode))
        .doesNotHaveDuplicates()
        .allMatch(text -> text.length() <= 200);
  }

  @Test
  void theStoredFormatIsStable() {
    Object[] arguments = {"a", 1L, null, Set.of(2, 1), new Pair(DayOfWeek.MONDAY, 1.5)};

    assertThat(encoder.encode(new DefaultCacheKey(arguments)))
        .isEqualTo(
            "(\"a\",1L,null,Set[1,2],%s(first=java.time.DayOfWeek#MONDAY,second=Double:\"1.5\"))",
            Pair.class.getName());
  }

  @Test
  void acceptsACycleAndRejectsAnUnserializableOrTooDeepKey() {
    Object[] cycle = new Object[1];
    cycle[0] = cycle;
    assertThat(encoder.encode(cycle)).isEqualTo("Array[^0]");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> encoder.encode(List.of(new Object())))
        .withMessageContaining("java.lang.Object is not");
    Object[] nested = {};
    for (int depth = 0; depth < 100; depth++) {
      nested = new Object[] {nested};
    }
    Object key = nested;
    assertThatIllegalArgumentException()
        .isThrownBy(() -> encoder.encode(key))
        .withMessageContaining("depth 64");
  }
}
