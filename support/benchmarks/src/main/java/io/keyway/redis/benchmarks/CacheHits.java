package io.keyway.redis.benchmarks;

import io.keyway.redis.benchmarks.clients.Client;
import io.keyway.redis.benchmarks.clients.ClientVariant;
import java.util.function.IntFunction;

/** Hits of {@code Cache.get}. A peer reads the same values with a plain GET. */
record CacheHits(int bytes) implements Workload {
  @Override
  public String command() {
    return "GET";
  }

  @Override
  public String getCommand(ClientVariant variant) {
    return variant.isPeer() ? command() : "HMGET";
  }

  @Override
  public IntFunction<Operation> prepare(Client client) {
    Entries entries = Entries.of(bytes);
    var read = client.fillCache(entries.keys(), entries.values());
    return caller ->
        iteration ->
            Workload.checkReply(
                read.apply(entries.key(caller + iteration)), entries.value(caller + iteration));
  }
}
