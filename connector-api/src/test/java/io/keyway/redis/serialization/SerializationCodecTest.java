package io.keyway.redis.serialization;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisException;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.rmi.RemoteException;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Currency;
import java.util.EnumSet;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.management.BadAttributeValueExpException;
import javax.naming.NamingException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SerializationCodecTest {
  private static final String MAX_BYTES = "keyway.serialization.maxBytes";

  // The names have one length, so that a test can replace one with another in a stream.
  record PriceV1(String name, int cents) implements Serializable {}

  record PriceV2(String name, int amount) implements Serializable {}

  record PriceV3(String name, int cents, String currency) implements Serializable {}

  record Holder(Object value) implements Serializable {}

  static class OrderV1 implements Serializable {
    private static final long serialVersionUID = 1L;
    int id = 17;
  }

  static class Entity implements Serializable {
    private static final long serialVersionUID = 1L;
    int id;
  }

  /** The field has moved to a new superclass. */
  static class OrderV2 extends Entity {
    private static final long serialVersionUID = 1L;
  }

  static class Versioned implements Serializable {
    private static final long serialVersionUID = 1L;
    int version;
  }

  /** A new superclass adds a field. */
  static class OrderV3 extends Versioned {
    private static final long serialVersionUID = 1L;
    int id;
  }

  static class Parent {
    Parent(int unused) {}
  }

  static class Child extends Parent implements Serializable {
    private static final long serialVersionUID = 1L;

    Child() {
      super(0);
    }
  }

  static class Unreadable implements Serializable {
    private static final long serialVersionUID = 1L;

    private void readObject(ObjectInputStream input) throws IOException {
      throw new IOException("hunter2");
    }
  }

  private final SerializationCodec<Object> codec = SerializationCodec.of(Object.class);

  @AfterEach
  void clearSettings() {
    System.clearProperty(SerializationCodec.ALLOW);
    System.clearProperty(MAX_BYTES);
  }

  @Test
  void aSubstituteIsReadInsteadOfTheStoredClassIfItIsAllowed() {
    String storedName = PriceV1.class.getName().replace("io.keyway", "io.former");
    byte[] stored =
        new String(codec.encode(new PriceV1("tea", 3)), ISO_8859_1)
            .replace(PriceV1.class.getName(), storedName)
            .getBytes(ISO_8859_1);
    SerializationCodec<Object> substituting = codec.withSubstitute(storedName, PriceV1.class);

    assertUnreadable(codec, stored, storedName);
    assertThat(substituting.withAllowed("java.io.File").forCache().decode(stored))
        .isEqualTo(new PriceV1("tea", 3));
    assertUnreadable(
        substituting.withAllowed("!" + PriceV1.class.getName()), stored, "is not allowed");
  }

  static Stream<Object> listAllowedValues() {
    return Stream.<Object>of(
        "text",
        1L,
        new BigDecimal("1.10"),
        UUID.randomUUID(),
        URI.create("urn:a"),
        Locale.FRANCE,
        Currency.getInstance("EUR"),
        ZonedDateTime.parse("2026-01-02T03:04+01:00[Europe/Paris]"),
        new Timestamp(1),
        new GregorianCalendar(),
        EnumSet.of(DayOfWeek.MONDAY),
        new int[] {1},
        new Serializable[] {"a"},
        List.of(new PriceV1("tea", 1)),
        new HashMap<>(Map.of("a", new HashSet<>(Set.of(1)))),
        new ConcurrentHashMap<>(Map.of("a", 1)),
        new TreeSet<>(String.CASE_INSENSITIVE_ORDER));
  }

  @ParameterizedTest
  @MethodSource("listAllowedValues")
  void valueTypesCollectionsAndApplicationClassesComeBackEqual(Object value) {
    assertThat(codec.decode(codec.encode(value))).isEqualTo(value);
  }

  @Test
  void anotherJdkClassIsNeitherWrittenNorReadUntilTheSettingAllowsIt() throws IOException {
    var value = new Holder(new File("hunter2"));
    byte[] stored = serialize(value);

    assertRefused(
        codec, value, "java.io.File is not allowed. Add it to " + SerializationCodec.ALLOW);
    assertUnreadable(codec, stored, "java.io.File is not allowed");
    assertThat(codec.withAllowed("java.io.File").decode(stored)).isEqualTo(value);
    System.setProperty(SerializationCodec.ALLOW, " com.example.** ; java.io.File ");
    assertThat(SerializationCodec.of(Holder.class).decode(stored)).isEqualTo(value);
  }

  @Test
  void onlyStandardExceptionsAreAllowedEvenAsACause() {
    var failure = new IOException("outer", new SQLException("inner"));

    assertThat((Throwable) codec.decode(codec.encode(failure)))
        .hasMessage("outer")
        .hasRootCauseInstanceOf(SQLException.class);
    for (Exception rejected :
        List.of(
            new BadAttributeValueExpException("hunter2"),
            new RemoteException("hunter2"),
            new NamingException("hunter2"))) {
      String reason = rejected.getClass().getName() + " is not allowed";
      assertRefused(codec, rejected, reason);
      assertRefused(codec, new IOException(rejected), reason);
    }
  }

  @Test
  void theSettingCanRejectADefault() {
    System.setProperty(SerializationCodec.ALLOW, "!java.util.UUID");

    assertRefused(
        SerializationCodec.of(Object.class).withAllowed("java.util.*"),
        UUID.randomUUID(),
        "not allowed");
  }

  @Test
  void anInvalidSettingIsNamed() {
    System.setProperty(SerializationCodec.ALLOW, "a.*,b.*");

    assertThatThrownBy(() -> SerializationCodec.of(Object.class))
        .isInstanceOf(RedisException.class)
        .hasMessageContaining(SerializationCodec.ALLOW);
  }

  @Test
  void aClassThatIsVisibleButNotTheApplicationsIsRejected() throws IOException {
    ClassLoader server = getClass().getClassLoader();
    try (var application =
        new URLClassLoader(new URL[0], null) {
          @Override
          protected Class<?> findClass(String name) throws ClassNotFoundException {
            return server.loadClass(name);
          }
        }) {
      assertRefused(SerializationCodec.of(Object.class, application), new Holder(1), "not allowed");
    }
  }

  @Test
  void whatCannotBeReadBackIsNotWritten() {
    assertRefused(codec, new Holder(new Object()), "java.lang.Object is not Serializable");
    assertRefused(codec, new Child(), "no valid constructor");
    assertRefused(codec, new Unreadable(), "could not be read back");
  }

  @Test
  void depthIsLimited() throws IOException {
    codec.encode(createNested(60));

    assertRefused(codec, createNested(70), "maxDepth=64");
    assertRefused(codec, createNested(200_000), "depth");
    assertUnreadable(codec, serialize(createNested(70)), "maxDepth=64");
  }

  @Test
  void sizeIsLimited() throws IOException {
    System.setProperty(MAX_BYTES, "1000");
    Codec<Object> small = SerializationCodec.of(Object.class);

    assertRefused(small, new byte[1000], "maxBytes=1000");
    assertUnreadable(small, serialize(new byte[1000]), "maxBytes=1000");
  }

  @Test
  void anArrayIsNotAllocatedFromACorruptLength() throws IOException {
    byte[] stored = serialize(new long[0]);
    ByteBuffer.wrap(stored).putInt(stored.length - Integer.BYTES, Integer.MAX_VALUE - 8);

    assertUnreadable(codec, stored, "array elements");
  }

  @Test
  void otherBytesAndOtherTypesAreErrors() {
    assertUnreadable(codec, "hunter2".getBytes(ISO_8859_1), "StreamCorruptedException");
    assertUnreadable(codec, new byte[0], "EOFException");
    assertUnreadable(SerializationCodec.of(long.class), codec.encode(new ArrayList<>()), "not a");
  }

  @Test
  void aRenamedFieldIsAnErrorAndAnAddedOneIsOnlyInACache() {
    String stored = new String(codec.encode(new PriceV1("tea", 250)), ISO_8859_1);
    byte[] renamed = stored.replace("PriceV1", "PriceV2").getBytes(ISO_8859_1);
    byte[] added = stored.replace("PriceV1", "PriceV3").getBytes(ISO_8859_1);

    assertUnreadable(codec, renamed, "other fields");
    assertThat(codec.decode(added)).isEqualTo(new PriceV3("tea", 250, null));
    assertUnreadable(codec.forCache(), added, "other fields");
  }

  @Test
  void theFieldsOfANewSuperclassCountAsAdded() {
    String stored = new String(codec.encode(new OrderV1()), ISO_8859_1);
    byte[] moved = stored.replace("OrderV1", "OrderV2").getBytes(ISO_8859_1);
    byte[] added = stored.replace("OrderV1", "OrderV3").getBytes(ISO_8859_1);

    assertUnreadable(codec, moved, "other fields");
    assertThat(((OrderV3) codec.decode(added)).id).isEqualTo(17);
    assertUnreadable(codec.forCache(), added, "other fields");
    assertThat(codec.forCache().decode(codec.encode(new OrderV3()))).isInstanceOf(OrderV3.class);
  }

  @Test
  void aPrimitiveArrayIsNotAllocatedLargerThanTheStream() throws IOException {
    byte[] stored = serialize(new long[0]);
    ByteBuffer.wrap(stored).putInt(stored.length - Integer.BYTES, stored.length);

    assertUnreadable(codec, stored, "array elements");
    assertThat(codec.decode(codec.encode(new long[100_000]))).isEqualTo(new long[100_000]);
  }

  private static Object createNested(int depth) {
    Object value = "leaf";
    for (int i = 0; i < depth; i++) {
      value = new Holder(value);
    }
    return value;
  }

  private static byte[] serialize(Object value) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var output = new ObjectOutputStream(bytes)) {
      output.writeObject(value);
    }
    return bytes.toByteArray();
  }

  private static void assertRefused(Codec<Object> codec, Object value, String reason) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> codec.encode(value))
        .withMessageContaining(reason)
        .withMessageNotContaining("hunter2")
        .withNoCause();
  }

  private static void assertUnreadable(Codec<?> codec, byte[] stored, String reason) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> codec.decode(stored))
        .withMessageContaining(reason)
        .withMessageNotContaining("hunter2");
  }
}
