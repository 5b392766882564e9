package io.keyway.redis.jpa;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** How {@link ValueCodec} writes and reads one basic type. Its tag is its index in {@link #ALL}. */
record ScalarType<T>(Class<T> type, Writer<T> writer, Function<ByteBuffer, T> reader) {
  interface Writer<T> {
    void write(DataOutputStream output, T value) throws IOException;
  }

  @SuppressWarnings("JavaUtilDate") // Entities may use these types.
  static final List<ScalarType<?>> ALL =
      List.of(
          new ScalarType<>(String.class, ScalarType::writeString, ScalarType::readString),
          new ScalarType<>(byte[].class, ScalarType::writeBytes, ScalarType::readBytes),
          new ScalarType<>(Long.class, DataOutputStream::writeLong, ByteBuffer::getLong),
          new ScalarType<>(Integer.class, DataOutputStream::writeInt, ByteBuffer::getInt),
          new ScalarType<>(Double.class, DataOutputStream::writeDouble, ByteBuffer::getDouble),
          new ScalarType<>(Float.class, DataOutputStream::writeFloat, ByteBuffer::getFloat),
          new ScalarType<>(Boolean.class, DataOutputStream::writeBoolean, in -> in.get() != 0),
          ofLong(Short.class, Short::longValue, value -> (short) value),
          ofLong(Byte.class, Byte::longValue, value -> (byte) value),
          ofLong(Character.class, value -> value, value -> (char) value),
          ofLong(LocalDate.class, LocalDate::toEpochDay, LocalDate::ofEpochDay),
          ofLong(LocalTime.class, LocalTime::toNanoOfDay, LocalTime::ofNanoOfDay),
          ofLong(Date.class, Date::getTime, Date::new),
          ofLong(java.sql.Date.class, Date::getTime, java.sql.Date::new),
          ofInstant(Instant.class, value -> value, value -> value),
          ofInstant(Timestamp.class, Timestamp::toInstant, Timestamp::from),
          ofInstant(
              LocalDateTime.class,
              value -> value.toInstant(ZoneOffset.UTC),
              value ->
                  LocalDateTime.ofEpochSecond(
                      value.getEpochSecond(), value.getNano(), ZoneOffset.UTC)),
          ofText(BigDecimal.class, BigDecimal::new),
          ofText(BigInteger.class, BigInteger::new),
          ofText(UUID.class, UUID::fromString),
          ofText(OffsetDateTime.class, OffsetDateTime::parse));

  private static final Map<Class<?>, Integer> INDEX_BY_CLASS =
      IntStream.range(0, ALL.size())
          .boxed()
          .collect(Collectors.toUnmodifiableMap(index -> ALL.get(index).type(), index -> index));

  /** Returns -1 for another type, and for a string that UTF-8 cannot represent. */
  static int findIndex(Object value) {
    return value instanceof String text && text.codePoints().anyMatch(ScalarType::isSurrogate)
        ? -1
        : INDEX_BY_CLASS.getOrDefault(value.getClass(), -1);
  }

  private static boolean isSurrogate(int codePoint) {
    return codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE;
  }

  void writeValue(DataOutputStream output, Object value) throws IOException {
    writer.write(output, type.cast(value));
  }

  private static <T> ScalarType<T> ofLong(
      Class<T> type, ToLongFunction<T> toLong, LongFunction<T> fromLong) {
    return new ScalarType<>(
        type,
        (output, value) -> output.writeLong(toLong.applyAsLong(value)),
        input -> fromLong.apply(input.getLong()));
  }

  private static <T> ScalarType<T> ofInstant(
      Class<T> type, Function<T, Instant> toInstant, Function<Instant, T> fromInstant) {
    return new ScalarType<>(
        type,
        (output, value) -> {
          Instant instant = toInstant.apply(value);
          output.writeLong(instant.getEpochSecond());
          output.writeInt(instant.getNano());
        },
        input -> fromInstant.apply(Instant.ofEpochSecond(input.getLong(), input.getInt())));
  }

  private static <T> ScalarType<T> ofText(Class<T> type, Function<String, T> parser) {
    return new ScalarType<>(
        type,
        (output, value) -> writeString(output, String.valueOf(value)),
        input -> parser.apply(readString(input)));
  }

  static void writeString(DataOutputStream output, String text) throws IOException {
    writeBytes(output, text.getBytes(UTF_8));
  }

  static String readString(ByteBuffer input) {
    return new String(readBytes(input), UTF_8);
  }

  static void writeBytes(DataOutputStream output, byte[] bytes) throws IOException {
    output.writeInt(bytes.length);
    output.write(bytes);
  }

  static byte[] readBytes(ByteBuffer input) {
    byte[] bytes = new byte[readLength(input)];
    input.get(bytes);
    return bytes;
  }

  /** Reads a count of items, each of which takes at least one of the remaining bytes. */
  static int readLength(ByteBuffer input) {
    int length = input.getInt();
    return Objects.checkIndex(length, input.remaining() + 1);
  }
}
