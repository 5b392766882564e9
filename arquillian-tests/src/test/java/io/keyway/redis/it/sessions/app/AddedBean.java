package io.keyway.redis.it.sessions.app;

import jakarta.enterprise.context.SessionScoped;
import java.io.Serializable;

/** Only the upgraded application has it. Its name sorts first, which shifts Weld's bean index. */
@SessionScoped
public class AddedBean implements Serializable {
  private static final long serialVersionUID = 1L;
}
