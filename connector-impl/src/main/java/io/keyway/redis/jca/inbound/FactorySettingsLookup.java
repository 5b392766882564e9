package io.keyway.redis.jca.inbound;

import static io.keyway.redis.consumer.ActivationProperties.createInvalidException;

import io.keyway.redis.config.Settings;
import io.keyway.redis.jca.outbound.ContainerConnectionFactory;
import java.util.function.Supplier;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/**
 * The settings of the factory that a bean names. A server may bind that after it has activated the
 * bean. Nothing of the factory is used afterwards, so its pool may be destroyed first.
 */
final class FactorySettingsLookup implements Supplier<Settings> {
  private final String jndiName;

  /** Only the deploying thread sees the application's own names, such as those in java:app. */
  private final @Nullable ContainerConnectionFactory factoryAtActivation;

  FactorySettingsLookup(String jndiName) {
    this.jndiName = jndiName;
    this.factoryAtActivation = lookUpFactory();
  }

  @Override
  public Settings get() {
    ContainerConnectionFactory factory =
        factoryAtActivation != null ? factoryAtActivation : lookUpFactory();
    if (factory == null) {
      throw createInvalidException(
          "connectionFactory is \"" + jndiName + "\", but nothing has that JNDI name yet");
    }
    return factory.effectiveSettings();
  }

  @SuppressWarnings("BanJNDI") // The name comes from the application's own configuration.
  private @Nullable ContainerConnectionFactory lookUpFactory() {
    try {
      if (InitialContext.doLookup(jndiName) instanceof ContainerConnectionFactory factory) {
        return factory;
      }
    } catch (NamingException _) {
      return null;
    }
    throw createInvalidException(
        "connectionFactory is \"" + jndiName + "\", which is not a factory of redis.rar");
  }
}
