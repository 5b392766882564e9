package io.keyway.redis.it.sessions.app;

import jakarta.enterprise.context.ConversationScoped;
import java.io.Serializable;

@ConversationScoped
public class ConversationBean implements Serializable {
  private static final long serialVersionUID = 1L;

  private int count;

  public int incrementCount() {
    return ++count;
  }
}
