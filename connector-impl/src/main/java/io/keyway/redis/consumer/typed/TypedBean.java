package io.keyway.redis.consumer.typed;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.consumer.ListenerEndpoint;
import io.keyway.redis.consumer.typed.DecodingEndpoint.Decoding;
import io.keyway.redis.messaging.StreamListener;
import io.keyway.redis.messaging.TypedListener;
import io.keyway.redis.messaging.TypedMessage;
import io.keyway.redis.spi.ApplicationLifecycle;
import io.keyway.redis.spi.MessagingSupport;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Opens the endpoints of a message-driven bean that implements {@link TypedListener}. */
public final class TypedBean implements ListenerEndpoint.Factory<StreamListener> {
  private final Class<?> beanClass;
  private final String stream;
  private final ListenerEndpoint.Factory<TypedListener<Object>> targets;
  private final Type payloadType;
  private final boolean withMetadata;

  /** Throws a {@link RedisException} if {@code beanClass} declares no specific payload type. */
  public TypedBean(
      Class<?> beanClass, String stream, ListenerEndpoint.Factory<TypedListener<Object>> targets) {
    this.beanClass = beanClass;
    this.stream = stream;
    this.targets = targets;
    Map<Type, Type> bindings = new HashMap<>();
    collectBindings(beanClass, bindings);
    Type type = resolveVariable(TypedListener.class.getTypeParameters()[0], bindings);
    if (type instanceof ParameterizedType generic && generic.getRawType() == TypedMessage.class) {
      this.withMetadata = true;
      this.payloadType = resolveVariable(generic.getActualTypeArguments()[0], bindings);
    } else {
      this.withMetadata = false;
      this.payloadType = type;
    }
    if (payloadType == Object.class
        || payloadType == TypedMessage.class
        || !isConcrete(payloadType)) {
      throw new RedisException(
          Reason.INVALID_SETTINGS,
          false,
          "the bean must name its payload's class, as in TypedListener<Order>, but has "
              + payloadType.getTypeName());
    }
  }

  /** Maps the type variables of all supertypes of {@code type} to their arguments. */
  private static void collectBindings(Type type, Map<Type, Type> bindings) {
    Class<?> rawClass =
        (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
    if (type instanceof ParameterizedType generic) {
      for (int i = 0; i < rawClass.getTypeParameters().length; i++) {
        bindings.put(rawClass.getTypeParameters()[i], generic.getActualTypeArguments()[i]);
      }
    }
    Stream.concat(
            Stream.ofNullable(rawClass.getGenericSuperclass()),
            Arrays.stream(rawClass.getGenericInterfaces()))
        .forEach(supertype -> collectBindings(supertype, bindings));
  }

  private static Type resolveVariable(Type type, Map<Type, Type> bindings) {
    Type argument = type instanceof TypeVariable<?> ? bindings.get(type) : null;
    return argument == null ? type : resolveVariable(argument, bindings);
  }

  private static boolean isConcrete(Type type) {
    return switch (type) {
      case Class<?> _ -> true;
      case ParameterizedType generic ->
          Arrays.stream(generic.getActualTypeArguments()).allMatch(TypedBean::isConcrete);
      default -> false;
    };
  }

  /** Throws until the application's CDI container has started. */
  @Override
  public ListenerEndpoint<StreamListener> open() throws Exception {
    Thread thread = Thread.currentThread();
    ClassLoader previous = thread.getContextClassLoader();
    Decoding decoding;
    thread.setContextClassLoader(beanClass.getClassLoader());
    try {
      MessagingSupport support = findSupport();
      decoding =
          new Decoding(
              support.createCodec(payloadType),
              withMetadata,
              beanClass.getClassLoader(),
              message -> support.startDelivery(stream, message));
    } finally {
      thread.setContextClassLoader(previous);
    }
    return new DecodingEndpoint(targets.open(), decoding);
  }

  private static MessagingSupport findSupport() {
    ApplicationLifecycle application = ApplicationLifecycle.findCurrent();
    MessagingSupport support = application == null ? null : application.getMessagingSupport();
    if (support == null) {
      throw new IllegalStateException(
          "its application does not bundle connector-cdi, or has not started yet");
    }
    return support;
  }
}
