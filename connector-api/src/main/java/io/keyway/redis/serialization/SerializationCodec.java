package io.keyway.redis.serialization;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.keyway.redis.Codec;
import io.keyway.redis.serialization.FilteredInputStream.Policy;
import io.keyway.redis.spi.ApplicationSettings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InvalidClassException;
import java.io.NotSerializableException;
import java.io.ObjectOutputStream;
import java.lang.invoke.MethodType;
import java.nio.BufferOverflowException;
import java.util.HashMap;
import java.util.Map;

/**
 * Stores {@link java.io.Serializable} values in Java's serialization format. It reads only the
 * application's classes, the JDK's value and collection types, and what the setting {@code
 * keyway.serialization.allow} adds. It refuses to write a value that it cannot read back.
 *
 * <pre>{@code
 * static final Codec<Cart> CART = SerializationCodec.of(Cart.class);
 * }</pre>
 *
 * <p>It is thread-safe, reads its settings once, and references the application's class loader.
 *
 * @param <T> the decoded type
 */
public final class SerializationCodec<T> implements Codec<T> {
  static final String ALLOW = "keyway.serialization.allow";
  static final String MAX_DEPTH = "keyway.serialization.maxDepth";
  private static final String MAX_BYTES = "keyway.serialization.maxBytes";

  private final Class<T> type;
  private final Policy policy;

  private SerializationCodec(Class<T> type, Policy policy) {
    this.type = type;
    this.policy = policy;
  }

  /**
   * Returns a codec for the calling application, which is that of the context class loader.
   *
   * @param type the values' class or a supertype, such as {@code Object.class}
   */
  public static <T> SerializationCodec<T> of(Class<T> type) {
    ClassLoader context = Thread.currentThread().getContextClassLoader();
    ClassLoader loader = requireNonNullElse(context, ClassLoader.getSystemClassLoader());
    return of(type, isVisible(type, loader) ? loader : type.getClassLoader());
  }

  /** As {@link #of(Class)}, for the application that {@code loader} belongs to. */
  @SuppressWarnings("unchecked") // The type of int.class is Class<Integer>.
  public static <T> SerializationCodec<T> of(Class<T> type, ClassLoader loader) {
    ApplicationSettings settings = ApplicationSettings.of(requireNonNull(loader, "loader"));
    var patterns =
        settings.find(ALLOW, "class patterns separated by ';'", ClassFilter::parsePatterns);
    return new SerializationCodec<>(
        (Class<T>) MethodType.methodType(type).wrap().returnType(),
        new Policy(
            loader,
            new ClassFilter(loader, patterns.stream().toList()),
            settings.getPositiveInt(MAX_DEPTH, 64),
            settings.getPositiveInt(MAX_BYTES, 16 << 20),
            false,
            Map.of()));
  }

  private static boolean isVisible(Class<?> type, ClassLoader loader) {
    try {
      return type.getClassLoader() == null
          || type.equals(Class.forName(type.getName(), false, loader));
    } catch (ClassNotFoundException _) {
      return false;
    }
  }

  /**
   * Returns a codec that also allows these classes, unless the setting rejects them.
   *
   * @param patterns class patterns in the syntax of {@link java.io.ObjectInputFilter}
   */
  public SerializationCodec<T> withAllowed(String patterns) {
    return withPolicy(
        policy.classes().withPatterns(ClassFilter.parsePatterns(patterns)),
        policy.exactFields(),
        policy.substitutes());
  }

  /**
   * Returns a codec that reads each stored instance of one class as an instance of another.
   *
   * @param storedName the binary name of the class in the stream
   * @param substitute an allowed class with the same name apart from its package, and a compatible
   *     serialized form
   */
  public SerializationCodec<T> withSubstitute(String storedName, Class<?> substitute) {
    Map<String, Class<?>> substitutes = new HashMap<>(policy.substitutes());
    substitutes.put(storedName, substitute);
    return withPolicy(policy.classes(), policy.exactFields(), Map.copyOf(substitutes));
  }

  @Override
  public Codec<T> forCache() {
    return withPolicy(policy.classes(), true, policy.substitutes());
  }

  private SerializationCodec<T> withPolicy(
      ClassFilter classes, boolean exactFields, Map<String, Class<?>> substitutes) {
    return new SerializationCodec<>(
        type,
        new Policy(
            policy.loader(),
            classes,
            policy.maxDepth(),
            policy.maxBytes(),
            exactFields,
            substitutes));
  }

  /**
   * {@inheritDoc}
   *
   * @throws IllegalArgumentException if the value cannot be serialized, or deserialized again
   */
  @Override
  public byte[] encode(T value) {
    String context = "cannot store a " + requireNonNull(value, "value").getClass().getName();
    var buffer = new BoundedBuffer(policy.maxBytes());
    try (var output = new ObjectOutputStream(buffer)) {
      output.writeObject(value);
    } catch (IOException | RuntimeException | StackOverflowError e) {
      throw createFailure(context, describeFailure(e), e);
    }
    byte[] bytes = buffer.toByteArray();
    // Only reading finds a missing constructor, a failing readObject or an exceeded depth.
    var _ = deserialize(bytes, context + ", since it could not be read back");
    return bytes;
  }

  /**
   * {@inheritDoc}
   *
   * @throws IllegalArgumentException if the bytes are not an allowed value of this type
   */
  @Override
  public T decode(byte[] bytes) {
    return deserialize(bytes, "cannot deserialize the stored value");
  }

  private T deserialize(byte[] bytes, String context) {
    if (bytes.length > policy.maxBytes()) {
      throw new IllegalArgumentException(context + ": " + describeSizeLimit());
    }
    FilteredInputStream input = null;
    Object value;
    try {
      input = new FilteredInputStream(bytes, policy);
      value = input.readValue();
    } catch (IOException
        | ClassNotFoundException
        | RuntimeException
        | LinkageError
        | StackOverflowError e) {
      String rejection = input == null ? null : input.getRejection();
      throw createFailure(context, requireNonNullElse(rejection, describeFailure(e)), e);
    }
    if (input.getRejection() != null) { // A readObject method caught the exception.
      throw new IllegalArgumentException(context + ": " + input.getRejection());
    }
    if (!type.isInstance(value)) {
      throw new IllegalArgumentException(context + ": it is not a " + type.getName());
    }
    return type.cast(value);
  }

  /** Uses a message only where it is known to name classes, since others may quote the value. */
  private String describeFailure(Throwable failure) {
    return switch (failure) {
      case NotSerializableException e -> e.getMessage() + " is not Serializable";
      case ClassNotFoundException e -> "the class " + e.getMessage() + " was not found";
      case InvalidClassException e -> String.valueOf(e.getMessage());
      case BufferOverflowException _ -> describeSizeLimit();
      case StackOverflowError _ -> "its depth exceeds the thread's stack";
      default -> failure.getClass().getName();
    };
  }

  private String describeSizeLimit() {
    return "its size exceeds " + MAX_BYTES + "=" + policy.maxBytes();
  }

  private static RuntimeException createFailure(String context, String reason, Throwable cause) {
    var failure = new IllegalArgumentException(context + ": " + reason);
    failure.setStackTrace(cause.getStackTrace());
    return failure;
  }

  @Override
  public String toString() {
    return "SerializationCodec(" + type.getName() + ")";
  }

  private static final class BoundedBuffer extends ByteArrayOutputStream {
    private final int maxBytes;

    BoundedBuffer(int maxBytes) {
      super(256);
      this.maxBytes = maxBytes;
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) {
      if (length > maxBytes - count) {
        throw new BufferOverflowException();
      }
      super.write(bytes, offset, length);
    }
  }
}
