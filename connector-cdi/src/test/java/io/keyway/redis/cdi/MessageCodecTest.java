package io.keyway.redis.cdi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import jakarta.enterprise.util.TypeLiteral;
import jakarta.json.bind.JsonbException;
import java.io.Serializable;
import java.lang.reflect.Type;
import java.util.List;
import org.junit.jupiter.api.Test;

public class MessageCodecTest {
  public record Version1(String id, String note) {}

  public record Version2(String id, String note, Integer priority, String source) {}

  public record WithPrimitive(String id, String note, long amount) {}

  public record Renamed(String id, String remark) {}

  public sealed interface Event extends Serializable {}

  public record Loaded(String cargo) implements Event {}

  public record Unreadable(Object value) {}

  @SuppressWarnings("serial")
  public record Unserializable(Object value) implements Serializable {}

  @Test
  void aPayloadIsJsonWhereJsonRestoresIt() {
    var codec = MessageCodec.of(Loaded.class);

    assertThat(codec.encode(new Loaded("tea"))).asString(UTF_8).isEqualTo("{\"cargo\":\"tea\"}");
  }

  @Test
  void anotherSerializablePayloadIsSerialized() {
    var codec = MessageCodec.of(Event.class);

    byte[] bytes = codec.encode(new Loaded("tea"));

    assertThat(bytes).startsWith(0xAC, 0xED);
    assertThat(codec.decode(bytes)).isEqualTo(new Loaded("tea"));
  }

  @Test
  void aPayloadThatNeitherFormatRestoresIsRefused() {
    assertThatExceptionOfType(JsonbException.class)
        .isThrownBy(() -> MessageCodec.of(Unreadable.class).encode(new Unreadable(1)));
    assertThatIllegalArgumentException()
        .isThrownBy(() ->
            MessageCodec.of(Unserializable.class)
                .encode(new Unserializable(new Version1("a", "b"))))
        .withMessageContainingAll("as JSON", "is not Serializable");
  }

  @Test
  void twoVersionsOfAClassReadEachOthersPayloads() {
    var older = MessageCodec.of(Version1.class);
    var newer = MessageCodec.of(Version2.class);

    assertThat(newer.decode(older.encode(new Version1("a", null))))
        .isEqualTo(new Version2("a", null, null, null));
    assertThat(older.decode(newer.encode(new Version2("a", null, 3, "web"))))
        .isEqualTo(new Version1("a", null));
  }

  @Test
  void anAddedPrimitiveIsNotReadAsZero() {
    byte[] bytes = MessageCodec.of(Version1.class).encode(new Version1("a", null));

    assertThatExceptionOfType(JsonbException.class)
        .isThrownBy(() -> MessageCodec.of(WithPrimitive.class).decode(bytes))
        .withMessageContainingAll("the field amount", "wrapper type");
  }

  @Test
  void aTypeThatCannotBeSerializableIsOnlyReadAsJson() {
    byte[] serialized = MessageCodec.of(Event.class).encode(new Loaded("tea"));

    assertThatExceptionOfType(JsonbException.class)
        .isThrownBy(() -> MessageCodec.of(Version1.class).decode(serialized))
        .withMessageContaining("not UTF-8");
  }

  @Test
  void aRenamedFieldIsNotLostSilently() {
    byte[] bytes = MessageCodec.of(Version1.class).encode(new Version1("a", "fragile"));

    assertThatExceptionOfType(JsonbException.class)
        .isThrownBy(() -> MessageCodec.of(Renamed.class).decode(bytes))
        .withMessageContaining("rename");
  }

  @Test
  void aSendersGenericPayloadTypeIsSerializableAndKeepsItsElementType() {
    Type declared = new TypeLiteral<List<Loaded>>() {}.getType();
    Type type = InjectedSender.toSerializable(declared);
    MessageCodec<List<Loaded>> codec = MessageCodec.of(type);

    assertThat(type)
        .isInstanceOf(Serializable.class)
        .isEqualTo(declared)
        .hasSameHashCodeAs(declared);
    assertThat(codec.decode(codec.encode(List.of(new Loaded("tea")))))
        .containsExactly(new Loaded("tea"));
  }
}
