package io.keyway.redis.it.jobs;

import jakarta.ejb.Stateless;

/** It would run without the lock. */
@Stateless
public class TransfersEjb implements Transfers {
  @Override
  public void transfer() {}
}
