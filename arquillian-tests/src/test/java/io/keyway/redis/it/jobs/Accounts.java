package io.keyway.redis.it.jobs;

import static java.util.Objects.requireNonNullElse;

import io.keyway.redis.Redis;
import io.keyway.redis.cdi.Locked;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;

/** Reads a balance at once and writes it at the commit, which loses updates without the lock. */
@Stateless
public class Accounts {
  @Inject Redis redis;

  // example
  @Locked("account")
  public void deposit(@Locked.Key long accountId, long cents) {
    String key = "balance:" + accountId;
    long balance = Long.parseLong(requireNonNullElse(redis.get(key), "0"));
    redis.onCommit().set(key, Long.toString(balance + cents));
  }
  // end
}
