package io.keyway.redis.extension;

import io.keyway.redis.spi.CallListener;
import io.keyway.redis.spi.ExtensionContext;

/**
 * Forwards to an application's listener until its scope closes. Objects that outlive the scope,
 * such as a pending eviction's connection, then no longer retain the application's class loader.
 */
final class DetachableListener implements CallListener, ExtensionContext.Resource {
  private volatile CallListener delegate;

  DetachableListener(CallListener delegate) {
    this.delegate = delegate;
  }

  @Override
  public Completion onStart(String operationName, int batchSize, boolean blocking) {
    return delegate.onStart(operationName, batchSize, blocking);
  }

  @Override
  public void onScopeClosed() {
    delegate = (_, _, _) -> _ -> {};
  }
}
