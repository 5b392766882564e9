package io.keyway.redis.benchmarks;

import static io.keyway.redis.benchmarks.Workload.checkReply;
import static java.util.stream.Collectors.toMap;

import io.keyway.redis.benchmarks.clients.Client;
import io.keyway.redis.benchmarks.clients.JCacheClient;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import javax.cache.Cache;

/** One method of a JCache cache, on existing entries whose values have {@code bytes} letters. */
record JCacheWorkload(Method method, int bytes) implements Workload {
  private static final int GET_ALL_KEY_COUNT = 20;

  enum Method {
    GET,
    PUT,
    GET_ALL;

    @Override
    public String toString() {
      return this == GET_ALL ? "getAll of " + GET_ALL_KEY_COUNT : name().toLowerCase(Locale.ROOT);
    }
  }

  @Override
  public String command() {
    return method == Method.PUT ? "HSET" : "HGET";
  }

  /** The providers use different commands for getAll. */
  @Override
  public boolean matchesServerCount(long serverCallCount, long operations) {
    return method == Method.GET_ALL || serverCallCount >= operations;
  }

  @Override
  public IntFunction<Operation> prepare(Client client) {
    if (!(client instanceof JCacheClient provider)) {
      throw new Client.Unsupported();
    }
    Cache<String, String> cache = provider.getCache();
    Entries entries = Entries.of(bytes);
    Map<String, String> all = selectEntries(entries, 0, entries.keys().size());
    all.forEach(cache::put);
    checkReply(cache.getAll(all.keySet()), all);
    return caller -> {
      Map<String, String> expected = selectEntries(entries, caller, GET_ALL_KEY_COUNT);
      return switch (method) {
        case GET ->
            index ->
                checkReply(cache.get(entries.key(caller + index)), entries.value(caller + index));
        case PUT -> index -> cache.put(entries.key(caller + index), entries.value(caller + index));
        case GET_ALL -> _ -> checkReply(cache.getAll(expected.keySet()), expected);
      };
    };
  }

  private static Map<String, String> selectEntries(Entries entries, int firstIndex, int count) {
    return IntStream.range(firstIndex, firstIndex + count)
        .boxed()
        .collect(toMap(entries::key, entries::value));
  }
}
