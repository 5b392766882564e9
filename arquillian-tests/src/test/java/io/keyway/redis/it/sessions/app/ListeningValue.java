package io.keyway.redis.it.sessions.app;

import jakarta.servlet.http.HttpSessionActivationListener;
import jakarta.servlet.http.HttpSessionBindingEvent;
import jakarta.servlet.http.HttpSessionBindingListener;
import jakarta.servlet.http.HttpSessionEvent;
import java.io.Serializable;

/** Holds a resource that is not serializable while it is active. */
public class ListeningValue
    implements Serializable, HttpSessionBindingListener, HttpSessionActivationListener {
  private static final long serialVersionUID = 1L;

  private Object resource = new Object();

  @Override
  public void valueBound(HttpSessionBindingEvent event) {
    Events.recordEvent("bound");
  }

  @Override
  public void valueUnbound(HttpSessionBindingEvent event) {
    Events.recordEvent("unbound");
  }

  @Override
  public void sessionWillPassivate(HttpSessionEvent event) {
    resource = null;
  }

  @Override
  public void sessionDidActivate(HttpSessionEvent event) {
    resource = new Object();
  }

  @Override
  public String toString() {
    return resource == null ? "passive" : "active";
  }
}
