package io.keyway.redis.it.jobs;

import io.keyway.redis.cdi.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;

/** Uses the lock of {@link Accounts} in a CDI bean. */
@ApplicationScoped
public class Tellers {
  @Inject Accounts accounts;

  @Transactional
  @Locked(value = "account", maxWait = "20s")
  public void deposit(@Locked.Key long accountId) {
    accounts.deposit(accountId, 1);
  }

  @Transactional(Transactional.TxType.NOT_SUPPORTED)
  @Locked(value = "account", maxWait = "0s")
  public String inspect(@Locked.Key long accountId) {
    return "inspected " + accountId;
  }
}
