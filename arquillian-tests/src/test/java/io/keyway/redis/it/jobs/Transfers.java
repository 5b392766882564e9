package io.keyway.redis.it.jobs;

import io.keyway.redis.cdi.Locked;

/** A business interface with an interceptor binding, which containers ignore. */
public interface Transfers {
  @Locked
  void transfer();
}
