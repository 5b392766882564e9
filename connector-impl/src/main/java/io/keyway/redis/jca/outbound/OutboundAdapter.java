package io.keyway.redis.jca.outbound;

import io.keyway.redis.RedisException;
import io.keyway.redis.client.ClientRegistry;
import io.keyway.redis.jca.monitor.FactoryMBeans;
import io.keyway.redis.jca.tx.TransactionServices;
import jakarta.resource.spi.ResourceAdapter;

/**
 * The resource adapter as its connection factories use it. The accessors throw {@link
 * RedisException} with reason {@code CLOSED} unless it {@linkplain #isRunning is running}.
 */
public interface OutboundAdapter extends ResourceAdapter {
  /** Returns whether the adapter has started and not stopped. */
  boolean isRunning();

  ClientRegistry clients();

  TransactionServices transactions();

  FactoryMBeans mbeans();
}
