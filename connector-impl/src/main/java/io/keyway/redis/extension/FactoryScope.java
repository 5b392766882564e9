package io.keyway.redis.extension;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Subscription;
import io.keyway.redis.client.ClientConnection;
import io.keyway.redis.client.ClientRegistry;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.consumer.ActivationProperties;
import io.keyway.redis.consumer.ConsumerContext;
import io.keyway.redis.consumer.typed.ScopedConsumer;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.messaging.TypedListener;
import io.keyway.redis.messaging.TypedMessage;
import io.keyway.redis.spi.CacheEngine;
import io.keyway.redis.spi.CallListener;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.CircuitBreaker;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.spi.RegionCache;
import io.keyway.redis.spi.ResourceScope;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.CacheOptions;
import io.keyway.redis.toolkit.NearCache;
import io.keyway.redis.toolkit.Toolkit;
import io.keyway.redis.toolkit.internal.ScopedToolkit;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One node in a factory's tree of scopes. The root closes with the {@link ClientRegistry}. */
public final class FactoryScope implements ResourceScope, ExtensionContext.Resource {
  private static final System.Logger LOG = SafeLogger.getLogger(FactoryScope.class.getName());

  /** What all scopes of one factory share. */
  private record Shared(
      RedisConnectionFactory factory,
      Supplier<ClientConnection> connections,
      Settings settings,
      ClientRegistry registry,
      CircuitBreaker circuitBreaker) {}

  private final Shared shared;
  private final @Nullable FactoryScope parent;
  private final Set<Resource> resources = ConcurrentHashMap.newKeySet();
  private final @Nullable CallListener listener;
  private final RedisConnectionFactory view;
  private final ScopedToolkit toolkit;
  private volatile boolean closed;

  // Guarded by this. The set is weak: the client references a subscription until it is closed.
  private final Set<Subscription> subscriptions = Collections.newSetFromMap(new WeakHashMap<>());
  private boolean subscriptionsClosed;

  private FactoryScope(
      Shared shared, @Nullable FactoryScope parent, @Nullable CallListener listener) {
    this.shared = shared;
    this.parent = parent;
    this.listener = listener;
    this.view = new ScopedFactory(shared.factory(), this, listener);
    this.toolkit = parent == null ? new ScopedToolkit(this) : parent.toolkit.withContext(this);
  }

  /**
   * Creates the root scope. Call it once per factory.
   *
   * @param connections borrows a connection without waiting for a lease or for Redis
   */
  public static FactoryScope createRoot(
      RedisConnectionFactory factory,
      Supplier<ClientConnection> connections,
      Settings settings,
      ClientRegistry registry) {
    var breaker = new NodeCircuitBreaker(Deadline.nanos(settings.get(Setting.COMMAND_TIMEOUT)));
    FactoryScope root =
        new FactoryScope(new Shared(factory, connections, settings, registry, breaker), null, null);
    registry.addCloseHook(root::close);
    return root;
  }

  public Toolkit toolkit() {
    return toolkit;
  }

  @Override
  public RedisConnectionFactory factory() {
    return view;
  }

  @Override
  public String namespace() {
    return shared.settings().get(Setting.NAMESPACE);
  }

  @Override
  public int database() {
    return shared.settings().get(Setting.DATABASE);
  }

  @Override
  public Duration commandTimeout() {
    return shared.settings().get(Setting.COMMAND_TIMEOUT);
  }

  @Override
  public int maxOnCommitBytes() {
    return shared.settings().get(Setting.MAX_ON_COMMIT_BYTES);
  }

  @Override
  public CallerContext resolveCaller() {
    try (ClientConnection borrowed = shared.connections().get()) {
      return new ResolvedCaller(
          shared.registry(), borrowed.client(), borrowed.transactionContext(), listener);
    }
  }

  @Override
  public NearCache nearCache() {
    return new BorrowingNearCache(view.redis(), shared.connections(), listener);
  }

  @Override
  public CircuitBreaker circuitBreaker() {
    return shared.circuitBreaker();
  }

  @Override
  public CacheEngine openCache(String name, CacheOptions options) {
    return toolkit.openCache(name, options);
  }

  @Override
  public Map<String, Cache.Counts> getCacheCounts() {
    return toolkit.getCacheCounts();
  }

  @Override
  public RegionCache openRegionCache(String name, Duration leaseTime, Duration partitionTimeout) {
    return toolkit.openRegionCache(name, leaseTime, partitionTimeout);
  }

  @Override
  public ScheduledTask schedule(Duration delay, Runnable task) {
    return shared.registry().schedule(NANOSECONDS.convert(delay), task)::cancel;
  }

  @Override
  public Executor callbackExecutor() {
    return shared.registry().getListenerExecutor();
  }

  @Override
  public <T> AutoCloseable consume(
      String stream,
      Codec<T> codec,
      Map<String, String> properties,
      TypedListener<TypedMessage<T>> messageListener) {
    Map<String, String> all = new HashMap<>(properties);
    all.put("stream", stream);
    Settings callerSettings;
    try (ClientConnection borrowed = shared.connections().get()) {
      callerSettings = borrowed.client().settings();
    }
    var context =
        new ConsumerContext(stream, () -> callerSettings, shared.registry(), callbackExecutor());
    return ScopedConsumer.start(
        this, context, new ActivationProperties(all), codec, messageListener);
  }

  @Override
  public void checkBlockingAllowed(String operation) {
    IoThread.checkMayBlock(operation);
  }

  @Override
  public FactoryScope openScope() {
    return openChild(listener);
  }

  @Override
  public ResourceScope openScope(CallListener childListener) {
    var detachable = new DetachableListener(Objects.requireNonNull(childListener, "listener"));
    FactoryScope child = openChild(detachable);
    child.register(detachable);
    return child;
  }

  private FactoryScope openChild(@Nullable CallListener childListener) {
    FactoryScope child = new FactoryScope(shared, this, childListener);
    register(child);
    return child;
  }

  /** Returns {@code subscription}, or closes it and throws if no more are accepted. */
  public Subscription addSubscription(Subscription subscription) {
    synchronized (this) {
      if (!subscriptionsClosed) {
        subscriptions.add(subscription);
        return subscription;
      }
    }
    subscription.close();
    throw newClosedException();
  }

  @Override
  public List<Subscription> closeSubscriptions() {
    List<Subscription> removed;
    synchronized (this) {
      subscriptionsClosed = true;
      removed = List.copyOf(subscriptions);
      subscriptions.clear();
    }
    removed.forEach(Subscription::close);
    return removed;
  }

  @Override
  public void register(Resource resource) {
    resources.add(resource);
    // Read after the add, so that this method or close() sees the other's write.
    if (closed) {
      unregister(resource);
      resource.onScopeClosed();
      checkOpen();
    }
  }

  @Override
  public void unregister(Resource resource) {
    resources.remove(resource);
  }

  @Override
  public void checkOpen() {
    if (closed) {
      throw newClosedException();
    }
  }

  private static RedisException newClosedException() {
    return new RedisException(
        Reason.CLOSED, false, "the scope is closed, or its application or factory has stopped");
  }

  @Override
  public void onScopeClosed() {
    close();
  }

  @Override
  public void close() {
    closed = true;
    closeSubscriptions();
    for (Resource resource : resources) {
      unregister(resource);
      try {
        resource.onScopeClosed();
      } catch (RuntimeException e) {
        LOG.log(Level.WARNING, "could not close " + resource, e);
      }
    }
    if (parent != null) {
      parent.unregister(this);
    }
  }
}
