package io.keyway.redis;

import io.keyway.redis.spi.RedisClientProvider;
import java.time.Duration;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;

/**
 * A connection factory for use without a container. It owns one I/O thread and its sockets: create
 * one, share it, and close it at the end.
 *
 * <p>Futures complete on the I/O thread. Code that runs there must not block, and blocking calls to
 * Keyway are refused there.
 */
public interface RedisClient extends RedisConnectionFactory, AutoCloseable {
  /**
   * Creates a client. It connects on first use.
   *
   * @param url {@code redis://[user:password@]host[:port][/database][?setting=value&...]}, or
   *     {@code rediss://} for TLS
   * @throws RedisException with reason {@code INVALID_SETTINGS} if the URL is not valid
   */
  static RedisClient create(String url) {
    return create(Map.of("url", url));
  }

  /**
   * As {@link #create(String)}, for a client that gets its logins from the supplier.
   *
   * @throws RedisException with reason {@code INVALID_SETTINGS} if the URL has a password
   */
  static RedisClient create(String url, CredentialsSupplier credentials) {
    return create(Map.of("url", url), credentials);
  }

  /**
   * Creates a client from a map of settings, such as a {@link java.util.Properties}. It connects on
   * first use.
   *
   * @param settings keyed by the names of the URL parameters, and {@code url}. A separate entry
   *     overrides the URL's part. A value is a string, or a number, {@code Boolean}, {@code
   *     Duration}, {@code Path}, {@code File} or {@code URI}. Null and blank count as not set.
   * @throws RedisException with reason {@code INVALID_SETTINGS} if a name or value is not valid
   */
  static RedisClient create(Map<?, ?> settings) {
    return loadProvider().create(settings);
  }

  /**
   * As {@link #create(Map)}, for a client that gets its logins from the supplier.
   *
   * @throws RedisException with reason {@code INVALID_SETTINGS} if the settings have a password
   */
  static RedisClient create(Map<?, ?> settings, CredentialsSupplier credentials) {
    return loadProvider().create(settings, credentials);
  }

  private static RedisClientProvider loadProvider() {
    return ServiceLoader.load(RedisClientProvider.class, RedisClient.class.getClassLoader())
        .findFirst()
        .orElseThrow(() ->
            new IllegalStateException("add io.keyway.redis:connector-impl to the class path"));
  }

  /** As {@link #lease()}, without waiting. Cancelling the future withdraws the request. */
  CompletableFuture<RedisConnection> leaseAsync();

  /** As {@link #lease(Duration)}, without waiting. */
  CompletableFuture<RedisConnection> leaseAsync(Duration acquireTimeout);

  /** Marks the client closed, and does the work of {@link #closeAndWait()} in the background. */
  @Override
  void close();

  /**
   * Fails waiters and calls in flight, ends subscriptions, lets callbacks finish, closes every
   * socket, and returns when the client's threads have exited.
   *
   * @throws RedisException with reason {@code REFUSED}, having closed nothing, when called from a
   *     callback or a subscription's listener
   */
  void closeAndWait();
}
