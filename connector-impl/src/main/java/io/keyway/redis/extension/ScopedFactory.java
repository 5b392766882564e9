package io.keyway.redis.extension;

import io.keyway.redis.Codec;
import io.keyway.redis.Diagnostics;
import io.keyway.redis.MessageListener;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.Subscription;
import io.keyway.redis.Topic;
import io.keyway.redis.client.BorrowingRedis;
import io.keyway.redis.client.ClientConnection;
import io.keyway.redis.spi.CallListener;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.toolkit.Toolkit;
import java.time.Duration;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** A view of {@code delegate} that belongs to {@code scope}, and reports to {@code listener}. */
record ScopedFactory(
    RedisConnectionFactory delegate, FactoryScope scope, @Nullable CallListener listener)
    implements RedisConnectionFactory, ExtensionContext.Provider {
  @Override
  public ExtensionContext extensionContext() {
    return scope;
  }

  @Override
  public Toolkit toolkit() {
    return scope.toolkit();
  }

  @Override
  public RedisConnection getConnection() {
    return attachListener(delegate.getConnection());
  }

  @Override
  public RedisConnection getConnection(String username, String password) {
    return attachListener(delegate.getConnection(username, password));
  }

  @Override
  public RedisConnection lease() {
    return attachListener(delegate.lease());
  }

  @Override
  public RedisConnection lease(Duration acquireTimeout) {
    return attachListener(delegate.lease(acquireTimeout));
  }

  private RedisConnection attachListener(RedisConnection connection) {
    return listener == null ? connection : ((ClientConnection) connection).withListener(listener);
  }

  @Override
  public Redis redis() {
    Redis redis = delegate.redis();
    return listener == null ? redis : ((BorrowingRedis) redis).withListener(listener);
  }

  @Override
  public <T> Subscription subscribe(
      Collection<Topic> topics, Codec<T> codec, MessageListener<T> messageListener) {
    return scope.addSubscription(delegate.subscribe(topics, codec, messageListener));
  }

  @Override
  public Diagnostics diagnostics() {
    return delegate.diagnostics();
  }

  @Override
  public String toString() {
    return delegate.toString();
  }
}
