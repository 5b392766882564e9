package io.keyway.redis.client.near;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.config.Protocol;
import io.keyway.redis.config.Setting;
import io.keyway.redis.eventloop.RetryableTask;
import io.keyway.redis.pool.Node;
import io.keyway.redis.resp.RespEncoder;
import io.keyway.redis.toolkit.NearCache;
import io.keyway.redis.transport.BatchRequest;
import io.keyway.redis.transport.Endpoint;
import io.keyway.redis.transport.RedisSocket;
import io.keyway.redis.transport.Request;
import io.keyway.redis.transport.subscriber.Heartbeat;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * CLIENT TRACKING on one server: a reader socket, whose reads the server tracks, and a listener
 * socket, which receives the invalidations. In RESP3 these are one socket. A tracker starts, is
 * alive, and ends with either socket. It never reconnects.
 */
final class NearCacheTracker {
  private static final System.Logger LOG = SafeLogger.getLogger(NearCache.class.getName());
  private static final Command<Reply> PING = Command.of("PING");
  private static final long RESTART_DELAY_NANOS = SECONDS.toNanos(1);
  private static final long RESTART_DELAY_AFTER_ERROR_NANOS = SECONDS.toNanos(30);
  private static final long EXPIRY_NANOS = MINUTES.toNanos(10);

  /**
   * A reply, with the TTL that its key had.
   *
   * @param ttlMillis as PTTL returns it
   * @param isSuccessful whether neither is an error
   * @param bytes the heap that the reply takes
   */
  record ReadResult(
      Reply reply, long ttlMillis, boolean isSuccessful, long startNanos, long bytes) {}

  private record Sockets(RedisSocket reader, RedisSocket listener) {}

  private final Endpoint endpoint;
  private final NearCacheStore store;
  private final long startedAtNanos = System.nanoTime();

  /** Set once the server tracks. */
  private volatile @Nullable Sockets sockets;

  private volatile boolean ended;
  private volatile boolean refused;

  /** Whether this tracker or a predecessor has logged that tracking cannot start. */
  private volatile boolean startFailureLogged;

  // The calls of requestSync(): how many were made, and how many a round trip has covered.
  private final AtomicLong requestedSyncCount = new AtomicLong();
  private volatile long completedSyncCount;
  private final AtomicBoolean syncInFlight = new AtomicBoolean();

  // On the loop.
  private final List<RedisSocket> openedSockets = new ArrayList<>();

  NearCacheTracker(Node node, NearCacheStore store, boolean startFailureLogged) {
    this.endpoint = node.endpoint();
    this.store = store;
    this.startFailureLogged = startFailureLogged;
  }

  // Starting

  void start() {
    endpoint.io().loop().executeOrRetry(RetryableTask.of(this::connect));
  }

  private void connect() {
    if (!openedSockets.isEmpty()) {
      end(Failure.ABORTED); // This is a retry of an attempt that failed midway.
      return;
    }
    InvalidationHandler invalidations =
        new InvalidationHandler(store, limit -> end(new Failure(Reason.LIMIT_EXCEEDED, limit)));
    try {
      RedisSocket listener = openSocket();
      if (endpoint.settings().get(Setting.PROTOCOL) == Protocol.RESP3) {
        listener.setPushHandler(invalidations::push);
        enableTracking(new Sockets(listener, listener), Command.of("CLIENT", "TRACKING", "ON"));
      } else {
        enableRedirectedTracking(new Sockets(openSocket(), listener), invalidations);
      }
    } catch (RedisException e) {
      end(Failure.of(e));
    }
  }

  private RedisSocket openSocket() {
    RedisSocket socket = endpoint.open();
    openedSockets.add(socket);
    Heartbeat.start(socket, endpoint, answered -> sendAsync(socket, PING, _ -> answered.run()));
    socket.whenClosed(this::end);
    return socket;
  }

  private void enableRedirectedTracking(Sockets pair, InvalidationHandler invalidations) {
    sendOrEnd(
        pair.listener(),
        Command.of("CLIENT", "ID"),
        id -> {
          pair.listener().setPushClassifier(invalidations);
          sendOrEnd(
              pair.listener(),
              Command.of("SUBSCRIBE", InvalidationHandler.CHANNEL),
              _ ->
                  enableTracking(
                      pair, Command.of("CLIENT", "TRACKING", "ON", "REDIRECT", "" + id.asLong())));
        });
  }

  private void enableTracking(Sockets pair, Command<?> trackingOn) {
    sendOrEnd(
        pair.reader(),
        trackingOn,
        _ -> {
          sockets = pair;
          startFailureLogged = false;
        });
  }

  private void sendOrEnd(RedisSocket socket, Command<?> command, Consumer<Reply> next) {
    sendAsync(
        socket,
        command,
        reply -> {
          if (reply.isError()) {
            refused = true;
            end(new Failure(Reason.SERVER_ERROR, "it answered " + reply.errorMessage()));
          } else if (!ended) {
            next.accept(reply);
          }
        });
  }

  /** Passes the reply to {@code next} on the event loop. The heartbeat detects a missing one. */
  private void sendAsync(RedisSocket socket, Command<?> command, Consumer<Reply> next) {
    socket.enqueue(
        Request.async(
            command,
            Deadline.after(Deadline.FOREVER),
            request -> {
              if (request.failure() == null) {
                socket.executeOrAbort(() -> next.accept(request.replyOrThrow()));
              }
            }));
  }

  // In use

  boolean isAlive() {
    Sockets pair = sockets;
    return pair != null
        && pair.reader().isReusable()
        && pair.listener().isReusable()
        && pair.reader().address().equals(endpoint.address());
  }

  /** Returns whether the entries that it has read, and that are still cached, are valid. */
  boolean isUpToDate() {
    return isAlive() && completedSyncCount == requestedSyncCount.get();
  }

  /** Returns null if the read was not sent, and may use another socket. Call it only once alive. */
  @Nullable ReadResult read(Command<?> command, Deadline deadline) {
    RedisSocket reader = requireNonNull(sockets).reader();
    Command<?> pttl = Command.named("PTTL").arg(command.argument(1)).raw();
    long size = RespEncoder.sizeOf(command) + RespEncoder.sizeOf(pttl);
    Request request =
        new BatchRequest(List.of(command, pttl), size, Long.MAX_VALUE, deadline, null);
    if (Thread.currentThread().isInterrupted() || !request.tryAdmit(reader.capacity())) {
      return null;
    }
    reader.enqueue(request);
    request.await(endpoint.io());
    Failure failure = request.failure();
    if (failure != null && failure.reason() == Reason.CONNECTION_LOST && !failure.mayHaveRun()) {
      return null;
    }
    Reply reply = request.replyOrThrow();
    Reply ttl = requireNonNull(request.reply(1));
    boolean successful = !reply.isError() && !ttl.isError();
    long bytes = Long.MAX_VALUE - request.replyAllowance();
    return new ReadResult(
        reply, successful ? ttl.asLong() : 0, successful, deadline.start(), bytes);
  }

  /** The reply to a PING follows the invalidations of every write that ended before it. */
  void requestSync() {
    Sockets pair = sockets;
    if (pair != null && !ended) {
      requestedSyncCount.incrementAndGet();
      pingIfSyncPending(pair.listener());
    }
  }

  private void pingIfSyncPending(RedisSocket listener) {
    if (completedSyncCount != requestedSyncCount.get() && syncInFlight.compareAndSet(false, true)) {
      long covered = requestedSyncCount.get();
      try {
        sendAsync(
            listener,
            PING,
            _ -> {
              completedSyncCount = covered;
              syncInFlight.set(false);
              pingIfSyncPending(listener);
            });
      } catch (Error e) {
        listener.abort(e); // Otherwise the sync would never complete.
        throw e;
      }
    }
  }

  // Ending

  boolean isDueForReplacement() {
    boolean unusable = ended || (sockets != null && !isAlive());
    return unusable
        && System.nanoTime() - startedAtNanos
            >= (refused ? RESTART_DELAY_AFTER_ERROR_NANOS : RESTART_DELAY_NANOS);
  }

  boolean isExpired() {
    return ended && System.nanoTime() - startedAtNanos >= EXPIRY_NANOS;
  }

  boolean hasLoggedStartFailure() {
    return startFailureLogged;
  }

  void close() {
    Failure cause = new Failure(Reason.CONNECTION_LOST, "its socket is no longer healthy");
    endpoint.io().execute(() -> end(cause));
  }

  private void end(Failure cause) {
    if (ended) {
      return;
    }
    if (cause.reason() != Reason.CLOSED) {
      logEnd(cause.message());
    }
    Failure lost = new Failure(Reason.CONNECTION_LOST, cause.message());
    openedSockets.forEach(socket -> socket.close(cause.reason() == Reason.CLOSED ? cause : lost));
    if (sockets != null) {
      store.clear();
    }
    ended = true; // Last, so that a retry after a full heap repeats the steps above.
  }

  private void logEnd(String reason) {
    if (sockets != null) {

      LOG.log(
          Level.INFO,
          "The near cache lost tracking on %s, and was cleared: %s"
              .formatted(endpoint.address(), reason));
    } else if (!startFailureLogged) {
      startFailureLogged = true;

      LOG.log(
          Level.WARNING,
          "The near cache cannot use CLIENT TRACKING on %s, so reads go to Redis: %s"
              .formatted(endpoint.address(), reason));
    }
  }
}
