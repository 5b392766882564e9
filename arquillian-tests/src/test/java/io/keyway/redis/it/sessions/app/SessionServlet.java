package io.keyway.redis.it.sessions.app;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.keyway.redis.Redis;
import jakarta.enterprise.context.Conversation;
import jakarta.inject.Inject;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Runs the operation that the path names, and responds with its result. */
@WebServlet(
    urlPatterns = {"/do/*", "/protected/*"},
    asyncSupported = true)
public class SessionServlet extends HttpServlet {
  private static final long serialVersionUID = 1L;

  /** A request with the parameter "gate" pushes to GATE:entered, then waits until GATE exists. */
  private static final Duration GATE_TIMEOUT = Duration.ofSeconds(60);

  @Inject private SessionBean sessionBean;
  @Inject private ConversationBean conversationBean;
  @Inject private ReferencingBean referencingBean;
  @Inject private ValidatedBean validatedBean;
  @Inject private Conversation conversation;
  @Inject private Redis redis;

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    Object result = runOperation(request, response);
    String gate = request.getParameter("gate");
    if (gate != null) {
      redis.rpush(gate + ":entered", "1");
      long deadlineNanos = System.nanoTime() + GATE_TIMEOUT.toNanos();
      while (redis.get(gate) == null && System.nanoTime() - deadlineNanos < 0) {
        LockSupport.parkNanos(MILLISECONDS.toNanos(10));
      }
    }
    if (result != null) {
      response.getWriter().print(result);
    }
  }

  private Object runOperation(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    String name = request.getParameter("name");
    String value = request.getParameter("value");
    switch (request.getPathInfo().substring(1)) {
      case "none" -> {}
      case "get" -> {
        HttpSession session = request.getSession(false);
        return session == null ? "no session" : String.valueOf(session.getAttribute(name));
      }
      case "describe" -> {
        HttpSession session = request.getSession();
        return "%s %s %s %s"
            .formatted(
                session.isNew(),
                request.isRequestedSessionIdValid(),
                session.getMaxInactiveInterval(),
                session.getCreationTime());
      }
      case "set" -> request.getSession().setAttribute(name, value);
      case "setListening" -> request.getSession().setAttribute(name, new ListeningValue());
      case "setVersioned" -> request.getSession().setAttribute(name, new VersionedValue());
      case "setInvalid" -> request.getSession().setAttribute(name, List.of(Thread.currentThread()));
      case "setLarge" -> request.getSession().setAttribute(name, new byte[5 << 20]);
      case "append" -> getList(request).add(value);
      case "appendInvalid" -> getList(request).add(Thread.currentThread());
      case "appendAndRedirect" -> {
        getList(request).add(value);
        response.sendRedirect("none");
        return null;
      }
      case "flushAndAppend" -> {
        response.flushBuffer();
        getList(request).add(value == null ? Thread.currentThread() : value);
        response.getWriter().close();
        return null;
      }
      case "closeAndAppend" -> {
        response.getWriter().close();
        getList(request).add(value);
        return null;
      }
      case "appendAndForward" -> {
        getList(request).add("before");
        request.getRequestDispatcher("/do/append").forward(request, response);
        return null;
      }
      case "appendAndThrow" -> {
        getList(request).add("before");
        throw new UnsupportedOperationException("expected by the test");
      }
      case "appendAsync" -> {
        AsyncContext async = request.startAsync();
        async.start(() -> {
          getList(request).add("async");
          if (value == null) {
            async.complete();
          } else {
            async.dispatch("/do/append");
          }
        });
        return null;
      }
      case "error" -> {
        return request.getAttribute("jakarta.servlet.error.exception");
      }
      case "timeout" -> request.getSession().setMaxInactiveInterval(Integer.parseInt(value));
      case "changeId" -> request.changeSessionId();
      case "invalidate" -> request.getSession().invalidate();
      case "replace" -> {
        request.getSession().invalidate();
        request.getSession().setAttribute(name, value);
      }
      case "setKept" -> EventListener.KEPT_SESSIONS.get(name).setAttribute("a", value);
      case "invalidateKept" -> EventListener.KEPT_SESSIONS.remove(name).invalidate();
      case "bean" -> {
        return sessionBean.incrementCount();
      }
      case "references" -> {
        return referencingBean.addTwo();
      }
      case "validated" -> {
        return validatedBean.addAmount(Integer.parseInt(value));
      }
      case "begin" -> {
        request.getSession();
        conversation.begin();
        conversationBean.incrementCount();
        response.sendRedirect("conversation?cid=" + conversation.getId());
        return null;
      }
      case "conversation" -> {
        return conversationBean.incrementCount();
      }
      case "end" -> conversation.end();
      case "user" -> {
        return request.getRemoteUser() + " " + request.isUserInRole("member");
      }
      case "logout" -> request.logout();
      default -> throw new ServletException("unknown operation " + request.getPathInfo());
    }
    return "ok";
  }

  @SuppressWarnings("unchecked")
  private static List<Object> getList(HttpServletRequest request) {
    HttpSession session = request.getSession();
    if (session.getAttribute("list") == null) {
      session.setAttribute("list", new ArrayList<>());
    }
    return (List<Object>) session.getAttribute("list");
  }
}
