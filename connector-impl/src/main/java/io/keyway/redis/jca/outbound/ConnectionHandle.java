package io.keyway.redis.jca.outbound;

import io.keyway.redis.client.ClientConnection;
import io.keyway.redis.spi.ApplicationLifecycle;
import org.jspecify.annotations.Nullable;

/**
 * The connection that an application holds. A lease belongs to the handle, so it moves too when the
 * container moves the handle to another managed connection.
 */
public final class ConnectionHandle extends ClientConnection {
  /** Guarded by this, which is always locked before a managed connection. */
  private RedisManagedConnection owner;

  private volatile @Nullable ApplicationLifecycle borrower;

  ConnectionHandle(RedisManagedConnection owner) {
    super(owner.client(), owner.participant());
    this.owner = owner;
  }

  /** Changes the owner. Does nothing for a closed handle, which Payara also reassociates. */
  synchronized void moveTo(RedisManagedConnection target) {
    if (owner.detach(this)) {
      owner = target;
      target.attach(this);
    }
  }

  void setBorrower(@Nullable ApplicationLifecycle application) {
    borrower = application;
  }

  boolean isBorrowedBy(ApplicationLifecycle application) {
    return application.equals(borrower);
  }

  @Override
  public void close() {
    closeDispatcher();
    RedisManagedConnection lastOwner;
    synchronized (this) {
      lastOwner = owner;
      if (!lastOwner.detach(this)) {
        // Already closed, perhaps by cleanup(): the managed connection may have a new borrower.
        return;
      }
    }
    lastOwner.fireConnectionClosed(this);
  }
}
