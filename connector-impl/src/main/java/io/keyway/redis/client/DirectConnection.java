package io.keyway.redis.client;

import io.keyway.redis.Codec;
import io.keyway.redis.MessageListener;
import io.keyway.redis.Subscription;
import io.keyway.redis.config.Settings;
import io.keyway.redis.dispatch.CallbackExecutorProvider;
import java.util.List;

/**
 * A connection outside the container's pool and any transaction, for Keyway's own commands. It uses
 * the shared socket even with {@code sharing=false}, and never a replica. Its futures and listeners
 * run on the I/O thread, so never pass it to application code. It keeps its client open until it is
 * closed.
 */
public final class DirectConnection extends ClientConnection {
  private final ClientRegistry clients;
  private final boolean priority;

  private DirectConnection(ClientRegistry clients, Client client, boolean priority) {
    super(client, true, false, TransactionContext.NONE);
    this.clients = clients;
    this.priority = priority;
  }

  public static DirectConnection open(ClientRegistry clients, Settings settings) {
    return new DirectConnection(clients, clients.acquire(settings), false);
  }

  /** Opens a connection whose asynchronous commands do not compete for queue capacity. */
  public static DirectConnection openWithPriority(ClientRegistry clients, Settings settings) {
    return new DirectConnection(clients, clients.acquire(settings), true);
  }

  @Override
  boolean hasPriority() {
    return priority;
  }

  @Override
  CallbackExecutorProvider callbacks() {
    return () -> ClientRegistry.executorOf(client().context.io);
  }

  /** They start and end on the I/O thread, which must not run an application's listener. */
  @Override
  boolean reportsAsyncCalls() {
    return false;
  }

  /** Returns a subscription that has no topics yet, and outlives this connection. */
  public Subscription subscribe(MessageListener<byte[]> listener) {
    return client()
        .subscriptions
        .open(List.of(), Codec.BYTES, listener, client().context.io::execute);
  }

  @Override
  public void close() {
    if (closeDispatcher()) {
      clients.release(client());
    }
  }
}
