package io.keyway.redis.extension;

import io.keyway.redis.Command;
import io.keyway.redis.MessageListener;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.Subscription;
import io.keyway.redis.client.Client;
import io.keyway.redis.client.ClientRegistry;
import io.keyway.redis.client.DirectConnection;
import io.keyway.redis.client.TransactionContext;
import io.keyway.redis.client.near.NearCacheReader;
import io.keyway.redis.config.Address;
import io.keyway.redis.spi.CallListener;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.TransactionListener;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The client and the transaction context of a connection that was borrowed and returned. */
final class ResolvedCaller implements CallerContext {
  private final ClientRegistry registry;
  private final TransactionContext transactionContext;
  private final @Nullable CallListener callListener;

  /** Not acquired: the registry may close it as unused, and {@link #getOpenClient} replaces it. */
  private volatile Client client;

  ResolvedCaller(
      ClientRegistry registry,
      Client client,
      TransactionContext transactionContext,
      @Nullable CallListener callListener) {
    this.callListener = callListener;
    this.registry = registry;
    this.client = client;
    this.transactionContext = transactionContext;
  }

  @Override
  public RedisConnection openConnection() {
    return openDirectConnection().withListener(callListener);
  }

  @Override
  public RedisConnection openRenewalConnection() {
    return DirectConnection.openWithPriority(registry, client.settings())
        .withListener(callListener);
  }

  private DirectConnection openDirectConnection() {
    return DirectConnection.open(registry, client.settings());
  }

  @Override
  public Subscription openSubscription(MessageListener<byte[]> listener) {
    try (DirectConnection connection = openDirectConnection()) {
      return connection.subscribe(listener);
    }
  }

  @Override
  public <T extends @Nullable Object> T readThroughNearCache(Command<T> command) {
    if (!NearCacheReader.isCacheable(command)) {
      throw new IllegalArgumentException("the near cache does not store " + command.name());
    }
    return getOpenClient().nearCache().execute(command, callListener);
  }

  @Override
  public String getNodeAddress(String key) {
    Address address = getOpenClient().findAddress(key);
    // Until its discovery a primary has only a name, which other sentinels may use too.
    return address.isKnown() ? address.toString() : address + "@" + client.settings().address();
  }

  @Override
  public long getSocketLossCount() {
    return client.getSocketLossCount();
  }

  private Client getOpenClient() {
    if (client.isClosed()) {
      try (DirectConnection connection = openDirectConnection()) {
        client = connection.client();
      }
    }
    return client;
  }

  @Override
  public Duration getTransactionAge() {
    return transactionContext.getTransactionAge();
  }

  @Override
  public boolean hasSameLogin(CallerContext other) {
    return other instanceof ResolvedCaller caller
        && client.settings().equals(caller.client.settings());
  }

  @Override
  public <L extends TransactionListener> @Nullable L registerTransactionListener(
      Object key, Class<L> type, Supplier<L> supplier) {
    return transactionContext.registerListener(key, type, supplier);
  }

  @Override
  public <L extends TransactionListener> @Nullable L findTransactionListener(
      Object key, Class<L> type) {
    return transactionContext.findListener(key, type);
  }

  @Override
  public void checkEvictionPolicy(String key) {
    getOpenClient().evictionPolicies().checkKey(key);
  }

  @Override
  public CompletableFuture<Void> checkEvictionPolicyAsync(String key) {
    return getOpenClient().evictionPolicies().checkKeyAsync(key);
  }
}
