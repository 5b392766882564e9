package io.keyway.redis.jca.inbound;

import static java.util.Objects.requireNonNullElse;

import io.keyway.redis.RedisException;
import io.keyway.redis.client.ClientRegistry;
import io.keyway.redis.consumer.AbstractConsumer;
import io.keyway.redis.consumer.ActivationProperties;
import io.keyway.redis.consumer.ChannelConsumer;
import io.keyway.redis.consumer.ConsumerContext;
import io.keyway.redis.consumer.StreamConsumer;
import io.keyway.redis.consumer.StreamOptions;
import io.keyway.redis.consumer.typed.TypedBean;
import io.keyway.redis.messaging.ChannelListener;
import io.keyway.redis.messaging.StreamListener;
import io.keyway.redis.messaging.TypedListener;
import io.keyway.redis.spi.ApplicationSettings;
import io.keyway.redis.spi.ConsumerRegistry;
import io.keyway.redis.util.MBeanRegistration;
import jakarta.resource.NotSupportedException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/** The message-driven beans of one adapter, from activation to deactivation. */
public final class ActivationRegistry {
  private record Key(MessageEndpointFactory endpoints, ActivationSpec spec) {}

  private record Activation(AbstractConsumer consumer, MBeanRegistration mbean) {}

  private final ClientRegistry clients;
  private final Executor executor;
  private final TransactionSynchronizationRegistry registry;
  private final Map<Key, Activation> active = new ConcurrentHashMap<>();

  public ActivationRegistry(
      ClientRegistry clients, Executor executor, TransactionSynchronizationRegistry registry) {
    this.clients = clients;
    this.executor = executor;
    this.registry = registry;
  }

  /** Starts delivering. A bad property is an error here, but an absent server or factory is not. */
  public void activate(MessageEndpointFactory endpoints, ActivationSpec spec)
      throws ResourceException {
    if (!(spec instanceof RedisActivationSpec redisSpec)) {
      throw new NotSupportedException("not an activation spec of this redis.rar: " + spec);
    }
    Key key = new Key(endpoints, spec);
    if (active.containsKey(key)) {
      return; // WildFly repeats it at a resume, for a bean that was started during the suspension.
    }
    Class<?> type = endpoints.getEndpointClass();
    String bean =
        type != null
            ? type.getSimpleName()
            : requireNonNullElse(endpoints.getActivationName(), "bean");
    Activation activation;
    try {
      ActivationConfigValidator.validate(type, redisSpec);
      ClassLoader loader =
          type != null ? type.getClassLoader() : Thread.currentThread().getContextClassLoader();
      var properties = redisSpec.properties().expandExpressions(ApplicationSettings.of(loader));
      var settings = new FactorySettingsLookup(properties.connectionFactory());
      activation =
          createActivation(
              endpoints,
              redisSpec,
              properties,
              new ConsumerContext(bean, settings, clients, executor));
    } catch (RedisException e) {
      redisSpec.reject(bean + ": " + e.getMessage());
      return;
    }
    active.put(key, activation);
    if (type != null) {
      ConsumerRegistry.register(type, activation.consumer());
    }
    activation.consumer().start();
  }

  private Activation createActivation(
      MessageEndpointFactory factory,
      RedisActivationSpec spec,
      ActivationProperties properties,
      ConsumerContext context) {
    String bean = context.beanName();
    if (spec instanceof StreamActivationSpec stream) {
      StreamOptions options = stream.parseOptions(properties);
      var endpoints =
          options.typed()
              ? createTypedEndpoints(factory, options)
              : ContainerEndpoint.createFactory(factory, StreamListener.class, registry);
      var consumer = new StreamConsumer(options, context, endpoints);
      var control = new StreamConsumerControl(consumer, options);
      var mbean =
          MBeanRegistration.register("StreamConsumer", bean, control, StreamConsumerMBean.class);
      return new Activation(consumer, mbean);
    }
    var options = ((ChannelActivationSpec) spec).parseOptions(properties);
    var endpoints = ContainerEndpoint.createFactory(factory, ChannelListener.class, registry);
    var consumer = new ChannelConsumer(options, context, endpoints);
    var control = new ConsumerControl(consumer);
    var mbean = MBeanRegistration.register("ChannelConsumer", bean, control, ConsumerMBean.class);
    return new Activation(consumer, mbean);
  }

  /** The container calls the bean through the erased method of its listener interface. */
  @SuppressWarnings("unchecked")
  private TypedBean createTypedEndpoints(MessageEndpointFactory factory, StreamOptions options) {
    var listenerType = (Class<TypedListener<Object>>) (Class<?>) TypedListener.class;
    return new TypedBean(
        requireNonNullElse(factory.getEndpointClass(), listenerType),
        options.stream(),
        ContainerEndpoint.createFactory(factory, listenerType, registry));
  }

  /** Stops a bean's consumer, and waits up to {@code stopTimeout} for running deliveries. */
  public void deactivate(MessageEndpointFactory endpoints, ActivationSpec spec) {
    Activation activation = active.remove(new Key(endpoints, spec));
    if (activation != null) {
      ConsumerRegistry.unregister(activation.consumer());
      activation.mbean().close();
      activation.consumer().stopAndWait();
    }
  }

  /** Deactivates what the container has left active. The beans' stop timeouts run concurrently. */
  public void deactivateAll() {
    active.values().forEach(activation -> activation.consumer().stop());
    List.copyOf(active.keySet()).forEach(key -> deactivate(key.endpoints(), key.spec()));
  }
}
