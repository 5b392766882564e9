package io.keyway.redis.cdi;

import static jakarta.interceptor.Interceptor.Priority.LIBRARY_BEFORE;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.messaging.MessageSender;
import io.keyway.redis.messaging.StreamMessage;
import io.keyway.redis.spi.CallListener;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.spi.MessagingSupport;
import io.keyway.redis.spi.StreamSender;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.inject.Inject;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Produces one application's senders, and gives the adapter its codecs and its tracing. */
@ApplicationScoped
class SenderProducer implements MessagingSupport {
  /** Creating a codec is slow, and a request-scoped bean injects a sender for each request. */
  private final Map<Type, Codec<?>> codecs = new ConcurrentHashMap<>();

  @SuppressWarnings("NullAway.Init")
  @Inject
  private RedisProducer factories;

  @SuppressWarnings("NullAway.Init")
  @Inject
  private ApplicationScopes scopes;

  @Produces
  @RedisStream("")
  <T> MessageSender<T> produceSender(InjectionPoint point) {
    RedisStream qualifier =
        point.getQualifiers().stream()
            .filter(RedisStream.class::isInstance)
            .map(RedisStream.class::cast)
            .findFirst()
            .orElseThrow(() -> new DeploymentException(point + " needs @RedisStream"));
    String jndiName = qualifier.connectionFactory().strip();
    try {
      Type payloadType =
          InjectedSender.toSerializable(
              point.getType() instanceof ParameterizedType sender
                  ? sender.getActualTypeArguments()[0]
                  : Object.class);
      RedisConnectionFactory factory = factories.createFactory(jndiName, point);
      startRecovery(factory);
      MessageSender<T> sender = createSender(factory, qualifier.value(), payloadType);
      return new InjectedSender<>(jndiName, qualifier.value(), payloadType, sender);
    } catch (IllegalArgumentException e) {
      throw new DeploymentException(
          "cannot inject a MessageSender into " + point.getMember() + ": " + e.getMessage(), e);
    }
  }

  /** The default factory's recovery is idle until the factory is used, which this counts as. */
  private static void startRecovery(RedisConnectionFactory factory) {
    try {
      var _ = ExtensionContext.of(factory);
    } catch (RedisException _) {
      // It has no URL, which fails each send and not the deployment.
    }
  }

  <T> MessageSender<T> bindDeserialized(String jndiName, String stream, Type payloadType) {
    var factory = new InjectedFactory(jndiName, factories.bindDeserialized(jndiName));
    return createSender(factory, stream, payloadType);
  }

  @SuppressWarnings("unchecked") // payloadType is T.
  private <T> MessageSender<T> createSender(
      RedisConnectionFactory factory, String stream, Type payloadType) {
    return new StreamSender<>(
        factory, stream, (Codec<T>) createCodec(payloadType), scopes::captureTraceContext);
  }

  @Override
  public Codec<?> createCodec(Type type) {
    return codecs.computeIfAbsent(type, MessageCodec::of);
  }

  @Override
  public CallListener.Completion startDelivery(String stream, StreamMessage message) {
    return scopes.startDeliverySpan(stream, message);
  }

  /** Fails the deployment for a missing factory, an invalid name or an invalid payload type. */
  void validateSenders(
      @Observes @Priority(LIBRARY_BEFORE - 1) Startup startup,
      RedisExtension extension,
      BeanManager beans) {
    for (InjectionPoint point : extension.getSenderInjectionPoints()) {
      if (RedisProducer.resolvesTo(SenderProducer.class, point, beans)
          && point.getQualifiers().stream()
              .noneMatch(each ->
                  each instanceof RedisStream stream
                      && !RedisProducer.isApplicationWide(stream.connectionFactory().strip()))) {
        var _ = produceSender(point);
      }
    }
  }
}
