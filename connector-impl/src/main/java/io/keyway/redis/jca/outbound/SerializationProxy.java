package io.keyway.redis.jca.outbound;

import io.keyway.redis.Codec;
import io.keyway.redis.Diagnostics;
import io.keyway.redis.MessageListener;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.Subscription;
import io.keyway.redis.Topic;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.toolkit.Toolkit;
import java.io.Serializable;
import java.time.Duration;
import java.util.Collection;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The serial form of a factory, which only identifies it: a copy would have no pool behind it, and
 * would write the passwords to disk.
 *
 * <p>If the original is still running, it deserializes to that. Otherwise it resolves its name on
 * first use, since a container may deserialize before the factory is bound, or on a thread without
 * the application's JNDI context.
 */
final class SerializationProxy
    implements RedisConnectionFactory, ExtensionContext.Provider, Serializable {
  private static final long serialVersionUID = 1L;

  private final UUID id;
  private final @Nullable String jndiName;
  private final @Nullable String settingsDigest;
  private transient volatile @Nullable ContainerConnectionFactory delegate;

  SerializationProxy(UUID id, @Nullable String jndiName, String settingsDigest) {
    this.id = id;
    this.jndiName = jndiName;
    this.settingsDigest = settingsDigest;
  }

  private Object readResolve() {
    return FactoryRegistry.findById(id).map(Object.class::cast).orElse(this);
  }

  private ContainerConnectionFactory resolve() {
    ContainerConnectionFactory factory = delegate;
    if (factory == null || factory.isStopped()) {
      factory = FactoryRegistry.resolve(jndiName, settingsDigest);
      delegate = factory;
    }
    return factory;
  }

  @Override
  public RedisConnection getConnection() {
    return resolve().getConnection();
  }

  @Override
  public RedisConnection getConnection(String username, String password) {
    return resolve().getConnection(username, password);
  }

  @Override
  public RedisConnection lease() {
    return resolve().lease();
  }

  @Override
  public RedisConnection lease(Duration acquireTimeout) {
    return resolve().lease(acquireTimeout);
  }

  @Override
  public Redis redis() {
    return resolve().redis();
  }

  @Override
  public Toolkit toolkit() {
    return resolve().toolkit();
  }

  @Override
  public <T> Subscription subscribe(
      Collection<Topic> topics, Codec<T> codec, MessageListener<T> listener) {
    return resolve().subscribe(topics, codec, listener);
  }

  @Override
  public Diagnostics diagnostics() {
    return resolve().diagnostics();
  }

  @Override
  public ExtensionContext extensionContext() {
    return resolve().extensionContext();
  }

  @Override
  public String toString() {
    return "deserialized RedisConnectionFactory" + (jndiName == null ? "" : " " + jndiName);
  }
}
