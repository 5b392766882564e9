package io.keyway.redis.sessions.store;

import io.keyway.redis.Codec;
import io.keyway.redis.serialization.SerializationCodec;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.util.Arrays;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;

/** Serializes attribute values, and detects changes to them. It is thread-safe. */
final class AttributeCodec {
  /** What the server's CDI, EJB, Faces, security, JPA and interceptors put into a session. */
  private static final String CONTAINER_CLASSES =
      """
      java.lang.Object; java.lang.Void; java.lang.reflect.Proxy; javax.security.auth.**; jakarta.**;
      io.undertow.servlet.util.*; io.undertow.util.HttpString; io.undertow.security.api.*;
      org.jboss.weld.**; org.jboss.weldx.**; org.jboss.as.**; org.jboss.ejb.client.**;
      org.jboss.invocation.**; org.jboss.msc.service.ServiceName; org.wildfly.**;
      com.arjuna.ats.jta.cdi.**; io.smallrye.faulttolerance.*;
      org.hibernate.validator.cdi.**; org.hibernate.collection.spi.*; org.hibernate.proxy.**;
      com.sun.faces.**; org.apache.myfaces.**; org.apache.jasper.el.*; org.apache.taglibs.**;
      org.glassfish.expressly.**; org.glassfish.soteria.**
      """;

  private static final Set<Class<?>> IMMUTABLE_TYPES =
      Set.of(
          String.class,
          Boolean.class,
          Character.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          BigDecimal.class,
          BigInteger.class,
          UUID.class,
          Locale.class,
          URI.class);
  private static final int MAX_RECORD_DEPTH = 4;

  /** The codec names the class of a cause, and does not attach it. */
  private static final Pattern CONCURRENT_CHANGE =
      Pattern.compile("(ConcurrentModification|OptionalData|StreamCorrupted|EOF)Exception$");

  private final Codec<Object> codec;

  AttributeCodec(ClassLoader loader) {
    codec =
        SerializationCodec.of(Object.class, loader)
            .withAllowed(CONTAINER_CLASSES)
            .withSubstitute(SerializableClientProxy.STORED_NAME, SerializableClientProxy.class);
  }

  /** Throws an {@link IllegalArgumentException} that names the attribute and the class. */
  byte[] encode(String name, Object value) {
    try {
      return codec.encode(value);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(describeFailure(name, e), e);
    }
  }

  Attribute decode(String name, byte[] bytes) {
    try {
      return Attribute.ofLoaded(codec.decode(bytes), bytes);
    } catch (IllegalArgumentException e) {
      return Attribute.ofUnreadable(bytes, describeFailure(name, e));
    }
  }

  /** Returns whether {@link #encode} failed as it does when another thread changes the value. */
  static boolean suggestsConcurrentChange(IllegalArgumentException failure) {
    return CONCURRENT_CHANGE.matcher(String.valueOf(failure.getMessage())).find();
  }

  private static String describeFailure(String name, RuntimeException cause) {
    return "session attribute \"" + name + "\": " + cause.getMessage();
  }

  /**
   * Returns what a value that was just decoded from {@code stored} serializes to. It can differ
   * from {@code stored}, in a hash table's capacity for example, which must not count as a change.
   */
  static byte[] computeBaseline(Object value, byte[] stored) {
    var buffer = new ByteArrayOutputStream(stored.length);
    return trySerialize(value, buffer) ? buffer.toByteArray() : stored;
  }

  /** Returns whether {@code value} serializes to {@code baseline}, without allocating a copy. */
  static boolean matchesBaseline(Object value, byte[] baseline) {
    var comparison = new ComparingStream(baseline);
    return trySerialize(value, comparison) && comparison.position == baseline.length;
  }

  private static boolean trySerialize(Object value, OutputStream target) {
    try (var output = new ObjectOutputStream(target)) {
      output.writeObject(value);
      return true;
    } catch (IOException | RuntimeException | StackOverflowError _) {
      return false; // Counts as a change, so encode reports the cause.
    }
  }

  static boolean isImmutable(Object value) {
    return value instanceof Enum<?> || isImmutable(value.getClass(), MAX_RECORD_DEPTH);
  }

  private static boolean isImmutable(Class<?> type, int remainingDepth) {
    if (type.isRecord()) {
      return remainingDepth > 0
          && Arrays.stream(type.getRecordComponents())
              .allMatch(component -> isImmutable(component.getType(), remainingDepth - 1));
    }
    return IMMUTABLE_TYPES.contains(type)
        || type.isPrimitive()
        || type.isEnum()
        || (!type.isArray() && type.getPackageName().equals("java.time"));
  }

  private static final class ComparingStream extends OutputStream {
    private static final int MISMATCH = -1;

    private final byte[] expected;
    private int position;

    ComparingStream(byte[] expected) {
      this.expected = expected;
    }

    @Override
    public void write(int value) {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      boolean matches =
          position != MISMATCH
              && length <= expected.length - position
              && Arrays.equals(
                  bytes, offset, offset + length, expected, position, position + length);
      position = matches ? position + length : MISMATCH;
    }
  }
}
