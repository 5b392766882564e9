package io.keyway.redis.extension;

import io.keyway.redis.Command;
import io.keyway.redis.Redis;
import io.keyway.redis.client.ClientConnection;
import io.keyway.redis.client.near.NearCacheReader;
import io.keyway.redis.spi.CallListener;
import io.keyway.redis.toolkit.NearCache;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Borrows a connection for each command, hits included, to resolve the caller's login: a login must
 * never receive a reply that was cached for another.
 */
record BorrowingNearCache(
    Redis redis, Supplier<ClientConnection> connections, @Nullable CallListener listener)
    implements NearCache {
  @Override
  public <T extends @Nullable Object> T execute(Command<T> command) {
    if (!NearCacheReader.isCacheable(command)) {
      return redis.execute(command);
    }
    try (ClientConnection connection = connections.get()) {
      return connection.client().nearCache().execute(command, listener);
    }
  }

  @Override
  public Counts counts() {
    try (ClientConnection connection = connections.get()) {
      return connection.client().nearCache().counts();
    }
  }
}
