package io.keyway.redis.jca.outbound;

import io.keyway.redis.RedisException;
import io.keyway.redis.client.Client;
import io.keyway.redis.client.ClientRegistry;
import io.keyway.redis.jca.tx.TransactionParticipant;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionEventListener;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionMetaData;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.security.auth.Subject;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * What the container pools: a login, a reference to that login's client, and the open handles.
 *
 * <p>It owns no socket. A lost socket fails the calls on it and the client opens another, so that
 * is no error event: the container would react to one by closing the other handles. The only error
 * is a client that has closed permanently.
 *
 * <p>Nothing here waits for the network. GlassFish calls {@link #cleanup()} under its pool's lock.
 */
final class RedisManagedConnection implements ManagedConnection {
  private final RedisManagedConnectionFactory factory;
  private final Login login;
  private final Client client;
  private final ClientRegistry clients;
  private final TransactionParticipant participant;
  private final List<ConnectionEventListener> listeners = new CopyOnWriteArrayList<>();
  private final AtomicBoolean destroyed = new AtomicBoolean();

  /** Guarded by itself. A reaper thread may clean up while the application uses a handle. */
  private final List<ConnectionHandle> handles = new ArrayList<>(2);

  private volatile @Nullable PrintWriter logWriter;

  RedisManagedConnection(
      RedisManagedConnectionFactory factory, Login login, ClientRegistry clients) {
    this.factory = factory;
    this.login = login;
    this.clients = clients;
    this.client = clients.acquire(login.applyTo(factory.settings()));
    this.participant = factory.newParticipant(client, login);
  }

  TransactionParticipant participant() {
    return participant;
  }

  Client client() {
    return client;
  }

  boolean isUsable() {
    return !destroyed.get() && !client.isClosed();
  }

  boolean matches(RedisManagedConnectionFactory requestedFactory, Login requestedLogin) {
    return factory.equals(requestedFactory) && login.equals(requestedLogin) && isUsable();
  }

  @Override
  public Object getConnection(@Nullable Subject subject, @Nullable ConnectionRequestInfo request)
      throws ResourceException {
    if (!login.equals(Login.resolve(factory, subject, request))) {
      throw new jakarta.resource.spi.SecurityException(
          "this managed connection has another login: turn on the pool's connection matching");
    }
    if (destroyed.get()) {
      throw new jakarta.resource.spi.IllegalStateException("the managed connection is destroyed");
    }
    try {
      ConnectionHandle handle = new ConnectionHandle(this);
      attach(handle);
      return handle;
    } catch (RedisException clientClosed) {
      ConnectionEvent event =
          new ConnectionEvent(this, ConnectionEvent.CONNECTION_ERROR_OCCURRED, clientClosed);
      listeners.forEach(listener -> listener.connectionErrorOccurred(event));
      throw ExceptionTranslator.toResourceException(clientClosed);
    }
  }

  @Override
  public void associateConnection(Object connection) throws ResourceException {
    if (!(connection instanceof ConnectionHandle handle) || handle.client() != client) {
      throw new ResourceException("the handle belongs to another factory or login");
    }
    handle.moveTo(this);
  }

  void attach(ConnectionHandle handle) {
    synchronized (handles) {
      handles.add(handle);
    }
  }

  /** Returns whether the handle was still open on this managed connection. */
  boolean detach(ConnectionHandle handle) {
    synchronized (handles) {
      return handles.remove(handle);
    }
  }

  List<ConnectionHandle> listHandles() {
    synchronized (handles) {
      return List.copyOf(handles);
    }
  }

  void fireConnectionClosed(ConnectionHandle handle) {
    ConnectionEvent event = new ConnectionEvent(this, ConnectionEvent.CONNECTION_CLOSED);
    event.setConnectionHandle(handle);
    for (ConnectionEventListener listener : listeners) {
      listener.connectionClosed(event);
    }
  }

  /** Closes the handles that are still open, which returns their leases for a reset. */
  @Override
  public void cleanup() {
    List<ConnectionHandle> open;
    synchronized (handles) {
      if (handles.isEmpty()) {
        return;
      }
      open = List.copyOf(handles);
      handles.clear();
    }
    open.forEach(ConnectionHandle::closeDispatcher);
  }

  @Override
  public void destroy() {
    if (destroyed.compareAndSet(false, true)) {
      cleanup();
      factory.onConnectionDestroyed(this);
      clients.release(client);
    }
  }

  @Override
  public void addConnectionEventListener(ConnectionEventListener listener) {
    listeners.add(listener);
  }

  @Override
  public void removeConnectionEventListener(ConnectionEventListener listener) {
    listeners.remove(listener);
  }

  @Override
  public XAResource getXAResource() {
    return participant.xaResource();
  }

  @Override
  public LocalTransaction getLocalTransaction() {
    return participant.localTransaction();
  }

  @Override
  public ManagedConnectionMetaData getMetaData() {
    return new ServerMetaData(client);
  }

  @Override
  public void setLogWriter(@Nullable PrintWriter logWriter) {
    this.logWriter = logWriter;
  }

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return logWriter;
  }
}
