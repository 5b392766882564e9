package io.keyway.redis.transport;

import java.util.concurrent.CompletableFuture;

/** Keeps an {@link Endpoint} pointed at the right server, through {@link Endpoint#moveTo}. */
public interface AddressResolver {
  /** For an endpoint that has its address from the start. */
  AddressResolver NONE =
      new AddressResolver() {
        @Override
        public CompletableFuture<Void> resolveAddress() {
          return CompletableFuture.completedFuture(null);
        }

        @Override
        public void invalidateAddress() {}
      };

  /** Completes once the endpoint has an address. Call and completion are on the loop. */
  CompletableFuture<Void> resolveAddress();

  /** Marks the address as possibly stale. Called on any thread, possibly under a lock. */
  void invalidateAddress();
}
