package io.keyway.redis.pool;

import io.keyway.redis.config.Address;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.eventloop.SharedRegistry;
import io.keyway.redis.transport.Endpoint;
import io.keyway.redis.transport.RedisSocket;
import io.keyway.redis.transport.Request;
import io.keyway.redis.util.Failure;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The sockets that all callers of one server share. Most requests use a regular socket, of which
 * there is one for each of {@code ioThreads}. Separate bulk sockets open for large writes, large
 * reads and long pipelines, since a small call behind one of those would wait for all of it. A
 * socket that is unhealthy or idle for too long is replaced on demand, and drains.
 */
public final class SharedSockets {
  private static final int BULK_COUNT = 4;

  private static final int MAX_DRAINING = 8;

  private record LossCounterKey(List<Address> deployment)
      implements SharedRegistry.Key<AtomicLong> {}

  private final Endpoint endpoint;
  private final AtomicLong lossCounter;
  private final int regularCount;

  /** The active sockets: first the regular ones, then those for bulk requests. */
  private final AtomicReferenceArray<@Nullable RedisSocket> current;

  /** Oldest first. Guarded by this. */
  private final ArrayDeque<RedisSocket> draining = new ArrayDeque<>();

  SharedSockets(Endpoint endpoint) {
    this.endpoint = endpoint;
    this.lossCounter = getLossCounter(endpoint.io(), endpoint.settings());
    this.regularCount = endpoint.settings().get(Setting.IO_THREADS);
    this.current = new AtomicReferenceArray<>(regularCount + BULK_COUNT);
  }

  /** Returns the count of the deployment's established sockets that were closed or replaced. */
  public static AtomicLong getLossCounter(IoThread io, Settings settings) {
    return io.registry().getOrCreate(new LossCounterKey(settings.addresses()), AtomicLong::new);
  }

  /** Returns the socket for a request whose connection has nothing else in flight. */
  public RedisSocket selectSocket(Request request) {
    boolean bulk =
        request.isBulk()
            || (request.size() == 1
                && request.isBlocking()
                && endpoint.largeReplyPredictor().predictsLargeReply(request.command(0)));
    int index = bulk ? selectBulkIndex() : selectRegularIndex();
    RedisSocket socket = current.get(index);
    return socket != null && socket.ready().isDone() && socket.isHealthy(request.deadline().start())
        ? socket
        : getOrReplaceSocket(index);
  }

  private int selectRegularIndex() {
    return regularCount == 1 ? 0 : (int) (Thread.currentThread().threadId() % regularCount);
  }

  /** Prefers lower indexes, so that another bulk socket opens only when the others are busy. */
  private int selectBulkIndex() {
    int leastLoaded = regularCount;
    for (int index = leastLoaded + 1; index < current.length(); index++) {
      leastLoaded = countPending(index) < countPending(leastLoaded) ? index : leastLoaded;
    }
    return leastLoaded;
  }

  private int countPending(int index) {
    RedisSocket socket = current.get(index);
    return socket == null ? 0 : socket.capacity().pendingCommands();
  }

  /** Returns whether a regular socket is ready. */
  public boolean isConnected() {
    for (int index = 0; index < regularCount; index++) {
      RedisSocket socket = current.get(index);
      if (socket != null && socket.ready().isDone() && socket.isReusable()) {
        return true;
      }
    }
    return false;
  }

  private synchronized RedisSocket getOrReplaceSocket(int index) {
    RedisSocket socket = current.get(index);
    if (socket != null && socket.isHealthy(System.nanoTime())) {
      if (!socket.ready().isDone()) {
        endpoint.checkNotProbing();
      }
      return socket;
    }
    if (socket != null) {
      recordLoss(index, socket); // Its close listener may run after the replacement is in use.
      current.set(index, null);
      retire(socket);
    }
    RedisSocket replacement =
        endpoint.openForCalls(endpoint.io().getOrStartSibling(index % regularCount));
    current.set(index, replacement);
    replacement.whenClosed(_ -> recordLoss(index, replacement));
    return replacement;
  }

  private void recordLoss(int index, RedisSocket socket) {
    if (index < regularCount && socket.ready().isDone()) {
      lossCounter.incrementAndGet();
    }
  }

  private void retire(RedisSocket socket) {
    socket.drain();
    draining.add(socket);
    draining.removeIf(RedisSocket::isClosed);
    int maxDraining = MAX_DRAINING * regularCount;
    if (draining.size() > maxDraining) {

      String detail = "more than " + maxDraining + " sockets were draining";
      draining.remove().close(Failure.connectionClosed(endpoint.address(), detail));
    }
  }

  /** Returns the sockets that are open or opening, draining ones included. */
  public synchronized List<RedisSocket> listOpenSockets() {
    List<RedisSocket> open = new ArrayList<>(draining);
    for (int index = 0; index < current.length(); index++) {
      RedisSocket socket = current.get(index);
      if (socket != null) {
        open.add(socket);
      }
    }
    open.removeIf(RedisSocket::isClosed);
    return open;
  }
}
