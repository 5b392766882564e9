package io.keyway.redis.jca.outbound;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Codec;
import io.keyway.redis.Diagnostics;
import io.keyway.redis.MessageListener;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.Subscription;
import io.keyway.redis.Topic;
import io.keyway.redis.client.BorrowingRedis;
import io.keyway.redis.client.Client;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.extension.FactoryScope;
import io.keyway.redis.spi.ApplicationLifecycle;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.spi.ServerInfoProvider;
import io.keyway.redis.toolkit.Toolkit;
import io.keyway.redis.util.StackGuard;
import jakarta.resource.Referenceable;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import java.io.Serializable;
import java.time.Duration;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Consumer;
import javax.naming.Reference;
import org.jspecify.annotations.Nullable;

/** The factory that the container binds in JNDI. */
public final class ContainerConnectionFactory
    implements RedisConnectionFactory,
        ExtensionContext.Provider,
        ServerInfoProvider,
        Referenceable,
        Serializable {
  private static final long serialVersionUID = 1L;

  private final RedisManagedConnectionFactory managed;
  private final ConnectionManager manager;
  private final Redis redis = new BorrowingRedis(this, this::borrowWithoutWaiting);
  private volatile @Nullable Reference reference;

  /** Guarded by this. Created on first use, since a factory may be deployed without a URL. */
  private @Nullable FactoryScope rootScope;

  ContainerConnectionFactory(RedisManagedConnectionFactory managed, ConnectionManager manager) {
    this.managed = managed;
    this.manager = manager;
  }

  @Override
  public RedisConnection getConnection() {
    return borrow(Login.CONFIGURED, ConnectionHandle::acquireLeaseUnlessSharing);
  }

  @Override
  public RedisConnection getConnection(String username, String password) {
    Login login = new Login(username, requireNonNull(password, "password"));
    return borrow(login, ConnectionHandle::acquireLeaseUnlessSharing);
  }

  @Override
  public RedisConnection lease() {
    return lease(managed.settings().get(Setting.ACQUIRE_TIMEOUT));
  }

  @Override
  public RedisConnection lease(Duration acquireTimeout) {
    return borrow(Login.CONFIGURED, handle -> handle.awaitLease(acquireTimeout));
  }

  private ConnectionHandle borrowWithoutWaiting() {
    return HealthChecks.callWithoutChecks(() -> borrow(Login.CONFIGURED, _ -> {}));
  }

  /** Runs {@code acquireLease} after the allocation, so that it waits under no container lock. */
  ConnectionHandle borrow(Login login, Consumer<ConnectionHandle> acquireLease) {
    StackGuard.checkHeadroom(); // An overflow inside the container's pool could leak a slot.
    managed.requireReady();
    HealthChecks health = managed.health();
    ConnectionHandle handle =
        health.isInOutage() ? health.borrowThenCheck(() -> allocate(login)) : allocate(login);
    try {
      handle.setBorrower(managed.trackCaller());
      acquireLease.accept(handle);
      return handle;
    } catch (RuntimeException | Error e) {
      handle.close();
      throw e;
    }
  }

  private ConnectionHandle allocate(Login login) {
    try {
      return (ConnectionHandle) manager.allocateConnection(managed, login);
    } catch (ResourceException e) {
      throw ExceptionTranslator.toRedisException(e, managed.isTransactionDoomed());
    }
  }

  @Override
  public Redis redis() {
    return redis;
  }

  @Override
  public Toolkit toolkit() {
    return getCallerScope().toolkit();
  }

  /** Returns the scope that closes when the calling application is undeployed, else the root. */
  private FactoryScope getCallerScope() {
    FactoryScope root = extensionContext();
    ApplicationLifecycle application = managed.trackCaller();
    return application == null ? root : (FactoryScope) application.getScope(root, root::openScope);
  }

  @Override
  public synchronized FactoryScope extensionContext() {
    if (rootScope == null) {
      managed.recordUse();
      rootScope =
          FactoryScope.createRoot(
              this, this::borrowWithoutWaiting, managed.settings(), managed.clients());
    }
    return rootScope;
  }

  /**
   * Borrows a connection only to resolve the login, which may be the container's. The subscription
   * outlives that connection, and occupies no slot in the container's pool.
   */
  @Override
  public <T> Subscription subscribe(
      Collection<Topic> topics, Codec<T> codec, MessageListener<T> listener) {
    try (ConnectionHandle handle = borrow(Login.CONFIGURED, _ -> {})) {
      return getCallerScope().addSubscription(handle.client().subscribe(topics, codec, listener));
    }
  }

  /** Returns the settings with the login that borrowers get, which may be the container's. */
  public Settings effectiveSettings() {
    try (ConnectionHandle handle = borrowWithoutWaiting()) {
      return handle.client().settings();
    }
  }

  /** Sends a PING as a borrower would, and returns the result as text. */
  String testConnection() {
    try (ConnectionHandle handle = borrowWithoutWaiting()) {
      Client client = handle.client();
      client.verifyConnection();
      return "Passed: " + FactoryName.formatServers(client.settings()) + " answered PING";
    } catch (RedisException e) {
      return "Failed: " + e.getMessage();
    }
  }

  @Override
  public Diagnostics diagnostics() {
    return managed.diagnostics();
  }

  @Override
  public Optional<Location> location() {
    return managed.findSettings().map(ContainerConnectionFactory::toLocation);
  }

  private static Location toLocation(Settings settings) {
    return new Location(
        settings.address().host(), settings.address().port(), settings.get(Setting.DATABASE));
  }

  Optional<String> jndiName() {
    return FactoryName.findJndiName(manager);
  }

  boolean isStopped() {
    return managed.getResourceAdapter() instanceof OutboundAdapter adapter && !adapter.isRunning();
  }

  @SuppressWarnings("ReferenceEquality") // Equal settings may have different container logins.
  boolean hasSamePool(ContainerConnectionFactory other) {
    return managed == other.managed;
  }

  String computeSettingsDigest() {
    return FactoryName.computeDigest(managed);
  }

  @Override
  public void setReference(Reference reference) {
    this.reference = reference;
  }

  @Override
  public @Nullable Reference getReference() {
    return reference;
  }

  @Override
  public String toString() {
    return "RedisConnectionFactory of " + managed;
  }

  private Object writeReplace() {
    return new SerializationProxy(
        FactoryRegistry.register(this), jndiName().orElse(null), computeSettingsDigest());
  }
}
