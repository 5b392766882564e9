package io.keyway.redis.cdi;

import io.keyway.redis.messaging.MessageSender;
import io.keyway.redis.messaging.SendOptions;
import jakarta.enterprise.inject.spi.CDI;
import java.io.Serializable;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A sender that session-scoped beans and stateful EJBs can inject. Only names and the payload type
 * are serialized. As with an {@link InjectedFactory}, they are resolved on first use.
 */
final class InjectedSender<T> implements MessageSender<T>, Serializable {
  private static final long serialVersionUID = 1L;

  /** The JDK's implementation is not serializable. */
  @SuppressWarnings({
    "ArrayRecordComponent",
    "serial"
  }) // The arguments are classes or of this type.
  private record GenericType(Class<?> rawType, Type[] arguments)
      implements ParameterizedType, Serializable {
    @Override
    public Type[] getActualTypeArguments() {
      return arguments.clone();
    }

    @Override
    public Type getRawType() {
      return rawType;
    }

    @Override
    public @Nullable Type getOwnerType() {
      return rawType.getDeclaringClass();
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof ParameterizedType type
          && rawType.equals(type.getRawType())
          && Arrays.equals(arguments, type.getActualTypeArguments());
    }

    @Override
    public int hashCode() {
      return Arrays.hashCode(arguments) ^ Objects.hashCode(getOwnerType()) ^ rawType.hashCode();
    }

    @Override
    public String toString() {
      return Arrays.stream(arguments)
          .map(Type::getTypeName)
          .collect(Collectors.joining(", ", rawType.getName() + "<", ">"));
    }
  }

  private final String jndiName;
  private final String stream;

  @SuppressWarnings("serial") // A class or a GenericType.
  private final Type payloadType;

  private transient volatile @Nullable MessageSender<T> delegate;

  InjectedSender(String jndiName, String stream, Type payloadType, MessageSender<T> delegate) {
    this.jndiName = jndiName;
    this.stream = stream;
    this.payloadType = toSerializable(payloadType);
    this.delegate = delegate;
  }

  /** Throws an {@link IllegalArgumentException} for a wildcard or a type variable. */
  static Type toSerializable(Type type) {
    return switch (type) {
      case Class<?> plain -> plain;
      case ParameterizedType generic ->
          new GenericType(
              (Class<?>) generic.getRawType(),
              Arrays.stream(generic.getActualTypeArguments())
                  .map(InjectedSender::toSerializable)
                  .toArray(Type[]::new));
      default ->
          throw new IllegalArgumentException(
              "the type must consist of classes, but contains " + type.getTypeName());
    };
  }

  @Override
  public void send(T payload, SendOptions options) {
    MessageSender<T> current = delegate;
    if (current == null) {
      current =
          CDI.current()
              .select(SenderProducer.class)
              .get()
              .bindDeserialized(jndiName, stream, payloadType);
      delegate = current;
    }
    current.send(payload, options);
  }

  @Override
  public String toString() {
    return "MessageSender(" + stream + ")";
  }
}
