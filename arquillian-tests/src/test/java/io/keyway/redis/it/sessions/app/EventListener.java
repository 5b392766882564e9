package io.keyway.redis.it.sessions.app;

import jakarta.servlet.annotation.WebListener;
import jakarta.servlet.http.HttpSession;
import jakarta.servlet.http.HttpSessionAttributeListener;
import jakarta.servlet.http.HttpSessionBindingEvent;
import jakarta.servlet.http.HttpSessionEvent;
import jakarta.servlet.http.HttpSessionIdListener;
import jakarta.servlet.http.HttpSessionListener;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

@WebListener
public class EventListener
    implements HttpSessionListener, HttpSessionIdListener, HttpSessionAttributeListener {
  /** Sessions that the application keeps after their request, by the value of "kept". */
  static final Map<Object, HttpSession> KEPT_SESSIONS = new ConcurrentHashMap<>();

  @Override
  public void sessionCreated(HttpSessionEvent event) {
    Events.recordEvent("created " + event.getSession().getId());
  }

  @Override
  public void sessionDestroyed(HttpSessionEvent event) {
    Events.recordEvent(
        "destroyed " + event.getSession().getId() + " " + event.getSession().getAttribute("a"));
  }

  @Override
  public void sessionIdChanged(HttpSessionEvent event, String oldId) {
    Events.recordEvent("changed " + oldId + " " + event.getSession().getId());
  }

  @Override
  public void attributeAdded(HttpSessionBindingEvent event) {
    recordAttribute("added", event);
    if (event.getName().equals("kept")) {
      KEPT_SESSIONS.put(event.getValue(), event.getSession());
    }
  }

  @Override
  public void attributeReplaced(HttpSessionBindingEvent event) {
    recordAttribute("replaced", event);
  }

  @Override
  public void attributeRemoved(HttpSessionBindingEvent event) {
    recordAttribute("removed", event);
  }

  private static void recordAttribute(String action, HttpSessionBindingEvent event) {
    if (event.getName().equals("observed")) {
      Events.recordEvent(action + " " + event.getValue());
    }
  }
}
