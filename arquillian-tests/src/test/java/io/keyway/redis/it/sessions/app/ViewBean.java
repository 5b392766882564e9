package io.keyway.redis.it.sessions.app;

import jakarta.faces.view.ViewScoped;
import jakarta.inject.Named;
import java.io.Serializable;

@Named
@ViewScoped
public class ViewBean implements Serializable {
  private static final long serialVersionUID = 1L;

  private int count;

  public int getCount() {
    return count;
  }

  public void incrementCount() {
    count++;
  }
}
