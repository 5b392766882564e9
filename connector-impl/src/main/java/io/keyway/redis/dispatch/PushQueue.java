package io.keyway.redis.dispatch;

import io.keyway.redis.Reply;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A bounded queue that delivers pushes to a user's handler, in order and one at a time. */
final class PushQueue implements Consumer<Reply> {
  private static final System.Logger LOG = SafeLogger.getLogger(PushQueue.class.getName());
  private static final int MAX_BACKLOG = 65_536;

  private final Consumer<Reply> handler;
  private final Executor executor;
  private final InFlightCounter inFlight;
  private final Consumer<String> closeSocket;
  private final Queue<Reply> backlog = new ConcurrentLinkedQueue<>();
  private final AtomicInteger size = new AtomicInteger();

  PushQueue(
      Consumer<Reply> handler,
      Executor executor,
      InFlightCounter inFlight,
      Consumer<String> closeSocket) {
    this.handler = handler;
    this.executor = executor;
    this.inFlight = inFlight;
    this.closeSocket = closeSocket;
  }

  @Override
  public void accept(Reply push) {
    if (size.get() >= MAX_BACKLOG) {
      // Dropping a push silently could leave a cache permanently stale.
      closeSocket.accept("its push handler fell " + MAX_BACKLOG + " pushes behind");
      return;
    }
    backlog.add(push);
    if (size.getAndIncrement() == 0) {
      inFlight.recordCallbackScheduled();
      executor.execute(this::deliver);
    }
  }

  private void deliver() {
    do {
      try {
        handler.accept(backlog.remove());
      } catch (Throwable e) {
        LOG.log(Level.WARNING, "A push handler failed", e);
      }
    } while (size.decrementAndGet() > 0);
    inFlight.recordCallbackCompleted();
  }
}
