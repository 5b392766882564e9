package io.keyway.redis.standalone;

import io.keyway.redis.Codec;
import io.keyway.redis.Diagnostics;
import io.keyway.redis.MessageListener;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.Subscription;
import io.keyway.redis.Topic;
import io.keyway.redis.client.BorrowingRedis;
import io.keyway.redis.client.Client;
import io.keyway.redis.client.ClientConnection;
import io.keyway.redis.client.ClientRegistry;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.extension.FactoryScope;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.toolkit.Toolkit;
import io.keyway.redis.util.ClassInitializer;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A factory that owns its threads and needs no container. */
final class StandaloneClient implements RedisClient, ExtensionContext.Provider {
  private final ClientRegistry clients = new ClientRegistry();
  private final Settings settings;
  private final Client client;
  private final Redis redis = new BorrowingRedis(this, this::newConnection);
  private final FactoryScope rootScope;

  StandaloneClient(Settings settings) {
    IoThread.probePlatform(); // First, because it configures Netty before the others load it.
    ClassInitializer.initializeReachable(FactoryScope.class);
    this.settings = settings;
    try {
      this.client = clients.acquire(settings);
    } catch (RuntimeException e) {
      clients.close();
      throw e;
    }
    this.rootScope = FactoryScope.createRoot(this, this::newConnection, settings, clients);
  }

  @Override
  public RedisConnection getConnection() {
    return acquireLeaseOrClose(newConnection(), ClientConnection::acquireLeaseUnlessSharing);
  }

  @Override
  public RedisConnection getConnection(String username, String password) {
    Client loginClient = clients.acquire(settings.withLogin(username, password));
    ClientConnection connection =
        new ClientConnection(loginClient) {
          @Override
          public void close() {
            if (closeDispatcher()) {
              clients.release(loginClient);
            }
          }
        };
    return acquireLeaseOrClose(connection, ClientConnection::acquireLeaseUnlessSharing);
  }

  @Override
  public RedisConnection lease() {
    return lease(settings.get(Setting.ACQUIRE_TIMEOUT));
  }

  @Override
  public RedisConnection lease(Duration acquireTimeout) {
    return acquireLeaseOrClose(
        newConnection(), connection -> connection.awaitLease(acquireTimeout));
  }

  private ClientConnection newConnection() {
    return new ClientConnection(client);
  }

  private static RedisConnection acquireLeaseOrClose(
      ClientConnection connection, Consumer<ClientConnection> acquireLease) {
    try {
      acquireLease.accept(connection);
      return connection;
    } catch (RuntimeException | Error e) {
      connection.close();
      throw e;
    }
  }

  @Override
  public CompletableFuture<RedisConnection> leaseAsync() {
    return leaseAsync(settings.get(Setting.ACQUIRE_TIMEOUT));
  }

  @Override
  public CompletableFuture<RedisConnection> leaseAsync(Duration acquireTimeout) {
    try {
      return newConnection().leaseAsync(acquireTimeout);
    } catch (RedisException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  @Override
  public Redis redis() {
    return redis;
  }

  @Override
  public Toolkit toolkit() {
    return rootScope.toolkit();
  }

  @Override
  public ExtensionContext extensionContext() {
    return rootScope;
  }

  @Override
  public <T> Subscription subscribe(
      Collection<Topic> topics, Codec<T> codec, MessageListener<T> listener) {
    return client.subscribe(topics, codec, listener);
  }

  @Override
  public Diagnostics diagnostics() {
    return clients.diagnostics();
  }

  @Override
  public void close() {
    clients.close();
  }

  @Override
  public void closeAndWait() {
    clients.closeAndWait(ChronoUnit.FOREVER.getDuration());
  }

  @Override
  public String toString() {
    return "RedisClient(" + settings.address() + ")";
  }
}
