package io.keyway.redis.benchmarks;

import io.keyway.redis.benchmarks.clients.Client;
import io.keyway.redis.benchmarks.clients.JpaClient;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * {@code EntityManager.find} of cached entities, one of whose columns has {@code bytes} letters.
 */
record FindWorkload(int bytes) implements Workload {
  @Override
  public String command() {
    return "MGET";
  }

  /** The region factories read with different commands. A miss fails the reply's check. */
  @Override
  public boolean matchesServerCount(long serverCallCount, long operations) {
    return true;
  }

  @Override
  public IntFunction<Operation> prepare(Client client) {
    Entries entries = Entries.of(bytes);
    if (!(client instanceof JpaClient jpa)) {
      throw new Client.Unsupported();
    }
    jpa.cacheArticles(
        IntStream.range(0, entries.keys().size())
            .boxed()
            .collect(Collectors.toMap(entries::key, entries::value)));
    return new Get(bytes).prepare(client);
  }
}
