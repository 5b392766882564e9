package io.keyway.redis.transport;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.config.Address;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.resp.LargeReplyPredictor;
import io.keyway.redis.resp.RespLimits;
import io.keyway.redis.security.SecretSources;
import io.keyway.redis.security.Secrets;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One server under one login: opens sockets to it and tracks its health.
 *
 * <p>Soon after a failed connect only one socket at a time may probe, and other callers fail fast.
 * An older failure is stale, so callers then wait as for the first connect. A read timeout on one
 * socket probably affects the others, so a socket is healthy only if it has read since the last
 * one.
 */
public final class Endpoint {
  /** Deliberate writes to a replica must not each cause a reconnect. */
  private static final long MIN_RECONNECT_INTERVAL_NANOS = SECONDS.toNanos(1);

  /** A connect that starts within this time of a failed one is a probe. */
  private static final long CONNECT_FAILURE_TTL_NANOS = SECONDS.toNanos(1);

  private final IoThread io;
  private final Settings settings;
  private final Role role;
  private final AddressResolver addressResolver;
  private final CredentialRotator rotator;
  private final RespLimits limits;
  private final LargeReplyPredictor largeReplyPredictor = new LargeReplyPredictor();
  private final LatencyRecorder latencyRecorder;
  private final long commandTimeoutNanos;
  private final long drainTimeoutNanos;
  private final long maxIdleNanos;

  private final OutageLogger outageLogger;

  final OptionalCommand reset;
  final OptionalCommand setName;

  private volatile Address address;
  private volatile long lastReconnectNanos = System.nanoTime() - MIN_RECONNECT_INTERVAL_NANOS;
  private volatile long lastReplicaRoleNanos = System.nanoTime() - 1;
  private volatile long lastReadTimeoutNanos = System.nanoTime() - 1;

  // Guarded by this.
  private final Set<RedisSocket> sockets = new HashSet<>();
  private @Nullable Failure lastConnectFailure;
  private long lastConnectFailureNanos;
  private @Nullable RedisSocket probe;
  private boolean closed;

  /** Reads the TLS files, if any, but does not connect. */
  public Endpoint(IoThread io, Address address, Settings settings, Role role) {
    this(io, address, settings, role, AddressResolver.NONE);
  }

  /** Creates an endpoint that connects only after the resolver has supplied an address. */
  public Endpoint(
      IoThread io, Address address, Settings settings, Role role, AddressResolver addressResolver) {
    this(io, address, settings, role, addressResolver, SecretSources.of(io, settings));
  }

  private Endpoint(
      IoThread io,
      Address address,
      Settings settings,
      Role role,
      AddressResolver addressResolver,
      SecretSources secrets) {
    this.addressResolver = addressResolver;
    this.io = io;
    this.address = address;
    this.settings = settings;
    this.role = role;
    this.limits = RespLimits.of(settings);
    this.latencyRecorder = new LatencyRecorder(settings);
    this.commandTimeoutNanos = Deadline.nanos(settings.get(Setting.COMMAND_TIMEOUT));
    this.drainTimeoutNanos = Deadline.nanos(settings.get(Setting.DRAIN_TIMEOUT));
    this.maxIdleNanos = Deadline.nanos(settings.get(Setting.MAX_IDLE_TIME));
    this.outageLogger = OutageLogger.getShared(io.registry());
    this.reset =
        new OptionalCommand(
            io.registry(), settings.addresses(), "RESET", "a lease that may have state is closed");
    this.setName =
        new OptionalCommand(
            io.registry(),
            settings.addresses(),
            "CLIENT SETNAME",
            "its sockets have no clientName");
    this.rotator = new CredentialRotator(this, secrets);
  }

  /** Returns the endpoint of another server with the same settings, without any I/O. */
  public Endpoint sibling(Address address, Role role) {
    return new Endpoint(io, address, settings, role, AddressResolver.NONE, rotator.sources());
  }

  /**
   * Returns a new socket that has begun to connect.
   *
   * @throws io.keyway.redis.RedisException if closed, or while another socket probes
   */
  public RedisSocket open() {
    return openOn(io);
  }

  /** As {@link #open}, for a socket that another I/O thread runs. */
  public synchronized RedisSocket openOn(IoThread thread) {
    checkOpen();
    checkNotProbing();
    RedisSocket socket = new RedisSocket(this, thread, null);
    boolean failedRecently =
        lastConnectFailure != null
            && System.nanoTime() - lastConnectFailureNanos < CONNECT_FAILURE_TTL_NANOS;
    probe = failedRecently ? socket : null;
    return startConnect(socket);
  }

  /** Opens a socket that only validates {@code secrets}, without affecting endpoint health. */
  synchronized RedisSocket openTrial(Secrets secrets) {
    checkOpen();
    return startConnect(new RedisSocket(this, io, secrets));
  }

  private void checkOpen() {
    if (closed) {
      throw Failure.CLIENT_CLOSED.toException();
    }
  }

  private RedisSocket startConnect(RedisSocket socket) {
    try {
      socket.whenClosed(_ -> removeSocket(socket));
      sockets.add(socket);
      socket.executeOrAbort(new ConnectAttempt(socket, this)::start);
    } catch (Error e) {
      socket.abort(e);
      throw e;
    }
    return socket;
  }

  /** As {@link #openOn}, for a socket that will carry calls: if it fails, that is an outage. */
  public RedisSocket openForCalls(IoThread thread) {
    RedisSocket socket = openOn(thread);
    if (role != Role.SENTINEL) {
      var _ = socket.ready().thenRun(() -> outageLogger.logOutageEnd(socket.address()));
      var _ = socket.closed().thenAccept(cause -> logIfUnreachable(socket, cause));
    }
    return socket;
  }

  /** An authentication failure is not an outage. */
  private void logIfUnreachable(RedisSocket socket, Failure cause) {
    if (cause.reason() == Reason.CONNECT_FAILED
        && !socket.ready().isDone()
        && socket.address().isKnown()) {
      outageLogger.logOutageStart(socket.address(), cause);
    }
  }

  /** Throws the last connect failure if a socket is currently probing the server. */
  public synchronized void checkNotProbing() {
    if (probe != null && lastConnectFailure != null) {
      throw lastConnectFailure.toException();
    }
  }

  /** Points this endpoint at another server and retires the sockets to the last, on the loop. */
  public void moveTo(Address next) {
    Failure cause = Failure.connectionClosed(address, next + " has replaced it");
    outageLogger.discardOutage(address);
    address = next;
    sockets().forEach(socket -> socket.retire(cause));
    clearConnectFailure(); // What failed was the other server.
  }

  /** Closes every socket, and opens no more. */
  public void close() {
    synchronized (this) {
      closed = true;
    }
    closeSockets(Failure.CLIENT_CLOSED);
    io.execute(rotator::stop);
  }

  /** Closes the sockets that are open now. Others may open afterwards. */
  public void closeSockets(Failure cause) {
    sockets().forEach(socket -> socket.close(cause));
  }

  /**
   * Returns whether a socket has been connecting, or awaiting a reply without reading a byte, for
   * {@code thresholdNanos}. The wait of a blocking command does not count.
   */
  public boolean isStalled(long nowNanos, long thresholdNanos) {
    return sockets().stream().anyMatch(socket -> socket.isStalled(nowNanos, thresholdNanos));
  }

  /** Returns whether the last attempt to connect failed. */
  public synchronized boolean isFailing() {
    return lastConnectFailure != null;
  }

  synchronized List<RedisSocket> sockets() {
    return List.copyOf(sockets);
  }

  public Role role() {
    return role;
  }

  public IoThread io() {
    return io;
  }

  public Address address() {
    return address;
  }

  public Settings settings() {
    return settings;
  }

  public LatencyRecorder latencyRecorder() {
    return latencyRecorder;
  }

  public QueueCapacity newQueueCapacity(boolean shared) {
    return new QueueCapacity(
        settings.get(Setting.MAX_PENDING_COMMANDS),
        settings.get(Setting.MAX_PENDING_BYTES),
        shared);
  }

  synchronized void clearConnectFailure() {
    lastConnectFailure = null;
    probe = null;
  }

  synchronized void recordConnectFailure(RedisSocket socket, Failure failure) {
    if (failure.reason() != Reason.CLOSED) {
      lastConnectFailure = failure.withoutCause();
      lastConnectFailureNanos = System.nanoTime();
      addressResolver.invalidateAddress();
    }
    if (probe == socket) {
      probe = null;
    }
  }

  /**
   * Handles READONLY. The server has probably been demoted, and a new socket, with the name
   * resolved again, may reach the new primary. Requests in flight continue.
   */
  void onReadOnlyError() {
    recordReplicaRole();
    long nowNanos = System.nanoTime();
    boolean takesWrites = role == Role.STANDALONE || role == Role.MONITORED_PRIMARY;
    if (takesWrites && nowNanos - lastReconnectNanos >= MIN_RECONNECT_INTERVAL_NANOS) {
      lastReconnectNanos = nowNanos;
      replaceSockets();
    }
    addressResolver.invalidateAddress();
  }

  /** Makes later calls open new sockets. Requests in flight continue. */
  public void replaceSockets() {
    sockets().forEach(RedisSocket::doNotReuse);
  }

  /** Records that the server of one of the sockets is a replica. */
  public void recordReplicaRole() {
    lastReplicaRoleNanos = System.nanoTime();
  }

  public boolean wasReplicaSince(long sinceNanos) {
    return lastReplicaRoleNanos - sinceNanos > 0;
  }

  /** Completes, on the first I/O thread, once the address is known. */
  CompletableFuture<Void> resolveAddress() {
    return CompletableFuture.completedFuture(addressResolver)
        .thenComposeAsync(AddressResolver::resolveAddress, io.loop());
  }

  Failure newConnectFailure(String detail, @Nullable Throwable cause) {
    return new Failure(
        Reason.CONNECT_FAILED, "cannot connect to " + address + ": " + detail, cause);
  }

  private synchronized void removeSocket(RedisSocket socket) {
    sockets.remove(socket);
  }

  synchronized void recordReadTimeout(long sinceNanos) {
    if (sinceNanos - lastReadTimeoutNanos > 0) {
      lastReadTimeoutNanos = sinceNanos;
    }
  }

  boolean hasRecentRead(long lastReadNanos, long nowNanos) {
    return nowNanos - lastReadNanos < maxIdleNanos && lastReadNanos - lastReadTimeoutNanos > 0;
  }

  CredentialRotator rotator() {
    return rotator;
  }

  /** Returns false while the server is known to refuse RESET, so that a lease cannot be reused. */
  boolean mayReset() {
    return reset.shouldSend();
  }

  public LargeReplyPredictor largeReplyPredictor() {
    return largeReplyPredictor;
  }

  RespLimits limits() {
    return limits;
  }

  long commandTimeoutNanos() {
    return commandTimeoutNanos;
  }

  long drainTimeoutNanos() {
    return drainTimeoutNanos;
  }
}
