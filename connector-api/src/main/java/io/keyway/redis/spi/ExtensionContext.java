package io.keyway.redis.spi;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.messaging.TypedListener;
import io.keyway.redis.messaging.TypedMessage;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.CacheOptions;
import io.keyway.redis.toolkit.NearCache;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Executor;

/**
 * The services of one connection factory that extensions, such as the toolkit, need beyond the
 * public API. It is thread-safe.
 *
 * <pre>{@code
 * ResourceScope scope = ExtensionContext.of(factory).openScope(); // Close it at undeployment.
 *
 * CallerContext caller = scope.resolveCaller();
 * try (RedisConnection connection = caller.openConnection()) {
 *   connection.incr(scope.namespace() + ":visits");
 * }
 * }</pre>
 *
 * <p>Each context has a scope. A factory's root scope closes with the factory, which outlives
 * applications, so an extension that an application bundles must use its own {@link ResourceScope}.
 */
public interface ExtensionContext {
  /**
   * Returns the context of a factory, or of the scope whose {@link #factory()} it is.
   *
   * @throws IllegalArgumentException if {@code factory} is not a {@link Provider}
   */
  static ExtensionContext of(RedisConnectionFactory factory) {
    if (factory instanceof Provider provider) {
      return provider.extensionContext();
    }
    throw new IllegalArgumentException(
        factory.getClass().getName() + " does not implement ExtensionContext.Provider");
  }

  /** Returns a view of the factory whose toolkit, subscriptions and calls belong to this scope. */
  RedisConnectionFactory factory();

  /** Returns the factory's {@code namespace} setting: the prefix of an extension's keys. */
  String namespace();

  /** Returns the factory's {@code database} setting. */
  int database();

  /** Returns the factory's {@code commandTimeout} setting. */
  Duration commandTimeout();

  /** Returns the factory's {@code maxOnCommitBytes} setting: what one transaction may buffer. */
  int maxOnCommitBytes();

  /**
   * Resolves the current thread's login, by borrowing one connection from the container's pool and
   * returning it. It sends no command. Call it on the application's thread, once per operation.
   *
   * @throws RedisException if the pool provides no connection, with reason {@code ROLLED_BACK} if
   *     that is because the thread's transaction cannot commit
   */
  CallerContext resolveCaller();

  /** Returns the factory's near cache, which resolves the caller for each command. */
  NearCache nearCache();

  /** Returns the factory's circuit breaker. */
  CircuitBreaker circuitBreaker();

  /** Returns the engine of the cache with this name in {@link #namespace()}, without I/O. */
  CacheEngine openCache(String name, CacheOptions options);

  /** Returns the counts of the caches that the factory's open scopes use, by name. */
  Map<String, Cache.Counts> getCacheCounts();

  /**
   * Joins the region cache with this name in {@link #namespace()}, with the current thread's login.
   * If Redis is unreachable, it returns and keeps trying. It closes with this scope.
   *
   * @param leaseTime the longest that a commit waits after an invalidation has failed
   * @param partitionTimeout for how long the members bypass the cache for one whose lease expired
   */
  RegionCache openRegionCache(String name, Duration leaseTime, Duration partitionTimeout);

  /**
   * Runs {@code task} on the I/O thread after {@code delay}. The task must not block or run
   * application code. Closing the factory cancels it; closing a child scope does not. A task that
   * fails with a {@link VirtualMachineError} runs again.
   *
   * @throws RedisException with reason {@code CLOSED} if the factory is closed
   */
  ScheduledTask schedule(Duration delay, Runnable task);

  /**
   * Returns an executor on which application code may block, with the calling application's class
   * loader. Call it on the application's thread. The executor references that class loader, so
   * store it only in a registered {@link Resource}.
   */
  Executor callbackExecutor();

  /**
   * Consumes typed messages as a message-driven bean does, but on the {@link #callbackExecutor()}
   * and without a Jakarta transaction. Call it on the application's thread.
   *
   * @param stream the stream's name, without the namespace
   * @param properties further activation properties, such as {@code concurrency}
   * @return stops the consumer and waits for running deliveries. Closing this scope also stops it
   */
  <T> AutoCloseable consume(
      String stream,
      Codec<T> codec,
      Map<String, String> properties,
      TypedListener<TypedMessage<T>> listener);

  /**
   * Throws a {@link RedisException} with reason {@code REFUSED} on an I/O thread.
   *
   * @param operation the blocking operation, for the exception's message
   */
  void checkBlockingAllowed(String operation);

  /**
   * Opens a child scope, which closes with this one at the latest.
   *
   * @throws RedisException with reason {@code CLOSED} if this scope is closed
   */
  ResourceScope openScope();

  /**
   * As {@link #openScope()}, with a listener in place of the inherited one. It is notified of the
   * calls made through the new scope and its children, until the new scope closes. It is not
   * notified of near cache hits, or of asynchronous calls on a {@link CallerContext}'s connections.
   */
  ResourceScope openScope(CallListener listener);

  /**
   * Has {@code resource} notified when this scope closes. If it is closed already, notifies {@code
   * resource} now and throws a {@link RedisException} with reason {@code CLOSED}.
   */
  void register(Resource resource);

  /** Removes a resource that has ended by itself. Does nothing if it is not registered. */
  void unregister(Resource resource);

  /** Throws a {@link RedisException} with reason {@code CLOSED} if this scope is closed. */
  void checkOpen();

  /** Implemented by Keyway's connection factories, and by any wrapper of one. */
  interface Provider {
    /** Returns the factory's context. */
    ExtensionContext extensionContext();
  }

  /** Holds a timer, a socket or an application's object, and so must not outlive its scope. */
  interface Resource {
    /** Releases what it holds, without blocking. May be called repeatedly, and on any thread. */
    void onScopeClosed();
  }

  /** The handle of a task that was passed to {@link #schedule}. */
  interface ScheduledTask {
    /** Cancels the task unless it has started. */
    void cancel();
  }
}
