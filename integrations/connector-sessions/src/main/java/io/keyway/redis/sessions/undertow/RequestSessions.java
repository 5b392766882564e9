package io.keyway.redis.sessions.undertow;

import io.undertow.server.ConduitWrapper;
import io.undertow.server.ExchangeCompletionListener;
import io.undertow.server.HttpServerExchange;
import io.undertow.servlet.handlers.ServletRequestContext;
import io.undertow.util.AttachmentKey;
import io.undertow.util.ConduitFactory;
import io.undertow.util.Headers;
import io.undertow.util.StatusCodes;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.xnio.conduits.StreamSinkConduit;

/**
 * The sessions that one request uses in one deployment. It saves them before the response commits,
 * again before a streamed response ends, and once more when the request has ended. That is when the
 * exchange is complete and the container runs no more of the application's code for it.
 */
final class RequestSessions
    implements ConduitWrapper<StreamSinkConduit>, ExchangeCompletionListener {
  private static final System.Logger LOG = System.getLogger(RequestSessions.class.getName());

  final HttpServerExchange exchange;

  /** Several, if the request invalidates a session and creates another. The last is current. */
  private final List<RedisSession> sessions = new CopyOnWriteArrayList<>();

  /** The running actions, plus one until the exchange is complete. */
  private final AtomicInteger activityCount = new AtomicInteger();

  private final AtomicBoolean ended = new AtomicBoolean();

  /** Whether the latest save came after the last of the application's code. */
  private volatile boolean savedLast;

  private RequestSessions(HttpServerExchange exchange) {
    this.exchange = exchange;
  }

  static RequestSessions of(HttpServerExchange exchange, AttachmentKey<RequestSessions> key) {
    RequestSessions request = exchange.getAttachment(key);
    if (request == null) {
      request = new RequestSessions(exchange);
      exchange.putAttachment(key, request);
      if (!exchange.isComplete()) {
        request.beginAction();
        exchange.addExchangeCompleteListener(request);
      }
      if (exchange.isResponseChannelAvailable()) {
        exchange.addResponseWrapper(request);
      }
    }
    return request;
  }

  @Nullable RedisSession getCurrentSession() {
    return sessions.isEmpty() ? null : sessions.getLast();
  }

  void addSession(RedisSession session) {
    sessions.add(session);
    if (ended.get()) {
      session.detach();
    }
  }

  /** Records that a session is used, which an access log or a listener can do after the commit. */
  void recordUse() {
    savedLast = false;
  }

  void beginAction() {
    activityCount.incrementAndGet();
  }

  void endAction() {
    if (activityCount.decrementAndGet() == 0 && ended.compareAndSet(false, true)) {
      try {
        if (!savedLast) {
          var _ = trySave();
        }
      } finally {
        sessions.forEach(RedisSession::detach);
      }
    }
  }

  @Override
  public void exchangeEvent(HttpServerExchange completed, NextListener next) {
    try {
      endAction();
    } finally {
      next.proceed();
    }
  }

  /** Undertow calls this as the response commits, while status and headers can still change. */
  @Override
  public StreamSinkConduit wrap(
      ConduitFactory<StreamSinkConduit> factory, HttpServerExchange committing) {
    if (sessions.isEmpty()) {
      return factory.create();
    }
    ServletRequestContext context = exchange.getAttachment(ServletRequestContext.ATTACHMENT_KEY);
    if (!trySave()) {
      exchange.getResponseHeaders().clear();
      exchange.getResponseHeaders().put(Headers.CONTENT_LENGTH, 0);
      exchange
          .setStatusCode(StatusCodes.INTERNAL_SERVER_ERROR)
          .setReasonPhrase("Session Not Saved");
      return new DiscardingConduit(factory.create());
    }
    savedLast =
        !context.isRunningInsideHandler()
            && context.getOriginalRequest().getAsyncContextInternal() == null
            && exchange.getStatusCode()
                < StatusCodes.BAD_REQUEST; // An error page runs outside too.
    return savedLast
        ? factory.create()
        : new SavingConduit(factory.create(), exchange, this::trySave);
  }

  private boolean trySave() {
    try {
      sessions.forEach(RedisSession::save);
      return true;
    } catch (RuntimeException e) {
      LOG.log(
          Level.ERROR, "A request's changes to its HTTP session are lost: " + e.getMessage(), e);
      return false;
    }
  }
}
