package io.keyway.redis.cdi;

import io.keyway.redis.Codec;
import io.keyway.redis.Diagnostics;
import io.keyway.redis.MessageListener;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.Subscription;
import io.keyway.redis.Topic;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.toolkit.Toolkit;
import jakarta.enterprise.inject.spi.CDI;
import java.io.Serializable;
import java.time.Duration;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * A factory bound to one application's scope. Only its JNDI name is serialized. A deserialized one
 * resolves the name on first use, since a container may deserialize a session before the
 * application has started, or on a thread without its context.
 */
final class InjectedFactory
    implements RedisConnectionFactory, ExtensionContext.Provider, Serializable {
  private static final long serialVersionUID = 1L;

  /**
   * What the JNDI name means in this deployment.
   *
   * @param traced whether the application has telemetry
   */
  record Binding(RedisConnectionFactory factory, ApplicationScopes scopes, boolean traced) {}

  private final String jndiName;
  private transient volatile @Nullable Binding binding;

  InjectedFactory(String jndiName, Binding binding) {
    this.jndiName = jndiName;
    this.binding = binding;
  }

  private Binding getBinding() {
    Binding current = binding;
    if (current == null) {
      current = CDI.current().select(RedisProducer.class).get().bindDeserialized(jndiName);
      binding = current;
    }
    return current;
  }

  @Override
  public ExtensionContext extensionContext() {
    Binding current = getBinding();
    return current.scopes().getScope(jndiName, current.factory());
  }

  /** Without telemetry, commands bypass the scope and the cost of looking it up. */
  private RedisConnectionFactory getDelegate() {
    Binding current = getBinding();
    try {
      return current.traced() ? extensionContext().factory() : current.factory();
    } catch (RedisException _) {
      // It has no URL or has stopped, which an asynchronous call must not throw.
      return current.factory();
    }
  }

  @Override
  public <T> Subscription subscribe(
      Collection<Topic> topics, Codec<T> codec, MessageListener<T> listener) {
    return extensionContext().factory().subscribe(topics, codec, listener);
  }

  @Override
  public RedisConnection getConnection() {
    return getDelegate().getConnection();
  }

  @Override
  public RedisConnection getConnection(String username, String password) {
    return getDelegate().getConnection(username, password);
  }

  @Override
  public RedisConnection lease() {
    return getDelegate().lease();
  }

  @Override
  public RedisConnection lease(Duration acquireTimeout) {
    return getDelegate().lease(acquireTimeout);
  }

  @Override
  public Redis redis() {
    return getDelegate().redis();
  }

  @Override
  public Toolkit toolkit() {
    return new InjectedToolkit(this);
  }

  @Override
  public Diagnostics diagnostics() {
    return getBinding().factory().diagnostics();
  }

  @Override
  public String toString() {
    return "RedisConnectionFactory " + jndiName;
  }
}
