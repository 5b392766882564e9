package io.keyway.redis.it.sessions.app;

import jakarta.ejb.Stateless;

@Stateless
public class AdderEjb {
  public int addOne(int value) {
    return value + 1;
  }
}
