package io.keyway.redis.it.sessions.app;

import jakarta.ejb.EJB;
import jakarta.enterprise.context.SessionScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Inject;
import jakarta.servlet.http.HttpServletRequest;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;

/** Has references to the container's objects, which are serialized with it. */
@SessionScoped
public class ReferencingBean implements Serializable {
  private static final long serialVersionUID = 1L;

  @Inject private AdderEjb injectedEjb;
  @EJB private AdderEjb referencedEjb;
  @Inject private Event<String> event;
  @Inject private Instance<ConversationBean> instance;
  @Inject private BeanManager beans;
  @Inject private HttpServletRequest request;
  private int count;

  public int addTwo() {
    List.of(event, instance, beans, request).forEach(Objects::requireNonNull);
    count = injectedEjb.addOne(referencedEjb.addOne(count));
    return count;
  }
}
