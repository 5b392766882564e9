package io.keyway.redis.benchmarks;

import io.keyway.redis.benchmarks.clients.Client;
import io.keyway.redis.benchmarks.clients.ClientVariant;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a caller does over and over. Every reply is checked against what it must be. */
interface Workload {
  /** One call to the client, given a number that rises by one each time. */
  interface Operation {
    void run(int iteration);
  }

  /** The command that the server must be seen to run. */
  String command();

  /** As {@link #command()}, for work that clients do with different commands. */
  default String getCommand(ClientVariant variant) {
    return command();
  }

  /** Whether the server's count of that command fits so many operations. */
  default boolean matchesServerCount(long serverCallCount, long operations) {
    return serverCallCount >= operations;
  }

  /** How many operations one call counts for. */
  default int batch() {
    return 1;
  }

  /** How long a caller waits, untimed, before each call. */
  default Duration idleTime() {
    return Duration.ZERO;
  }

  /** Stores what the operations will read. */
  default void seed(Deployment deployment) {}

  /** Builds the inputs, and returns the operation for each caller by its number. */
  IntFunction<Operation> prepare(Client client);

  /** The same work as arguments to valkey-benchmark, or none if it cannot do it. */
  default List<String> asBenchmarkArguments() {
    return List.of();
  }

  static void checkReply(@Nullable Object actual, Object expected) {
    if (!expected.equals(actual)) {
      throw new IllegalStateException("The client returned a wrong reply");
    }
  }

  /** GET of values of one size. */
  record Get(int bytes) implements Workload {
    @Override
    public String command() {
      return "GET";
    }

    @Override
    public void seed(Deployment deployment) {
      Entries.of(bytes).storeIn(deployment);
    }

    @Override
    public IntFunction<Operation> prepare(Client client) {
      Entries entries = Entries.of(bytes);
      return caller ->
          iteration ->
              checkReply(
                  client.get(entries.key(caller + iteration)), entries.value(caller + iteration));
    }

    @Override
    public List<String> asBenchmarkArguments() {
      return List.of("GET", Entries.of(bytes).key(0));
    }
  }

  /** GETs between which each caller pauses for an exponentially distributed time. */
  record Paced(Duration meanPause, Get get) implements Workload {
    @Override
    public String command() {
      return get.command();
    }

    @Override
    public Duration idleTime() {
      return Duration.ofNanos(
          (long) (meanPause.toNanos() * ThreadLocalRandom.current().nextExponential()));
    }

    @Override
    public void seed(Deployment deployment) {
      get.seed(deployment);
    }

    @Override
    public IntFunction<Operation> prepare(Client client) {
      return get.prepare(client);
    }
  }

  /** GET and SET in turn, of values from empty to {@code maxBytes}. A SET changes no value. */
  record Varied(int maxBytes) implements Workload {
    @Override
    public String command() {
      return "GET";
    }

    @Override
    public boolean matchesServerCount(long serverCallCount, long operations) {
      return 2 * serverCallCount >= operations;
    }

    @Override
    public void seed(Deployment deployment) {
      Entries.ofSizesUpTo(maxBytes).storeIn(deployment);
    }

    @Override
    public IntFunction<Operation> prepare(Client client) {
      Entries entries = Entries.ofSizesUpTo(maxBytes);
      return caller ->
          iteration -> {
            int index = caller + iteration;
            if (iteration % 2 == 0) {
              checkReply(client.get(entries.key(index)), entries.value(index));
            } else {
              client.set(entries.key(index), entries.value(index));
            }
          };
    }
  }

  /** GETs of keys that never change, through the client's own cache. */
  record NearHits(Get get) implements Workload {
    /** Enough for every caller to miss every key once. */
    private static final long FIRST_READS = 100_000;

    @Override
    public String command() {
      return get.command();
    }

    @Override
    public boolean matchesServerCount(long serverCallCount, long operations) {
      return serverCallCount > 0 && serverCallCount <= FIRST_READS;
    }

    @Override
    public void seed(Deployment deployment) {
      get.seed(deployment);
    }

    @Override
    public IntFunction<Operation> prepare(Client client) {
      Entries entries = Entries.of(get.bytes());
      var read = client.trackedGet();
      return caller ->
          iteration ->
              checkReply(
                  read.apply(entries.key(caller + iteration)), entries.value(caller + iteration));
    }
  }

  /** SET of values of one size. */
  record Put(int bytes) implements Workload {
    @Override
    public String command() {
      return "SET";
    }

    @Override
    public IntFunction<Operation> prepare(Client client) {
      Entries entries = Entries.of(bytes);
      client.set(entries.key(0), entries.value(0));
      checkReply(client.get(entries.key(0)), entries.value(0));
      return caller ->
          iteration ->
              client.set(entries.key(caller + iteration), entries.value(caller + iteration));
    }

    @Override
    public List<String> asBenchmarkArguments() {
      return List.of("-t", "set", "-d", Integer.toString(bytes));
    }
  }

  /** A pipeline of GETs, each of which counts as an operation. */
  record Pipelined(int batch, Get get) implements Workload {
    @Override
    public String command() {
      return get.command();
    }

    @Override
    public void seed(Deployment deployment) {
      get.seed(deployment);
    }

    @Override
    public IntFunction<Operation> prepare(Client client) {
      Entries entries = Entries.of(get.bytes());
      return caller -> {
        List<String> keys = IntStream.range(caller, caller + batch).mapToObj(entries::key).toList();
        List<String> values =
            IntStream.range(caller, caller + batch).mapToObj(entries::value).toList();
        return iteration -> checkReply(client.getPipelined(keys), values);
      };
    }

    @Override
    public List<String> asBenchmarkArguments() {
      return get.asBenchmarkArguments();
    }
  }

  /** LRANGE of a whole list. */
  record Range(int elements, int bytes) implements Workload {
    private static final String KEY = "list";

    @Override
    public String command() {
      return "LRANGE";
    }

    @Override
    public void seed(Deployment deployment) {
      deployment.store(
          Stream.concat(Stream.of("RPUSH", KEY), list().stream()).toArray(String[]::new));
    }

    @Override
    public IntFunction<Operation> prepare(Client client) {
      List<String> list = list();
      return caller -> iteration -> checkReply(client.range(KEY), list);
    }

    @Override
    public List<String> asBenchmarkArguments() {
      return List.of("LRANGE", KEY, "0", "-1");
    }

    private List<String> list() {
      return IntStream.range(0, elements).mapToObj(Entries.of(bytes)::value).toList();
    }
  }

  /** A MULTI..EXEC block of INCRs on the caller's own counter. The block is the operation. */
  record Block(int size) implements Workload {
    @Override
    public String command() {
      return "EXEC";
    }

    @Override
    public IntFunction<Operation> prepare(Client client) {
      return caller -> {
        String key = newCounter(client, caller);
        return iteration -> checkReply(client.incrementInBlock(key, size), (iteration + 1L) * size);
      };
    }
  }

  /** The same block through onCommit(). Each call checks the result of the one before. */
  record OnCommit(int size) implements Workload {
    @Override
    public String command() {
      return "EXEC";
    }

    @Override
    public IntFunction<Operation> prepare(Client client) {
      return caller -> {
        String key = newCounter(client, caller);
        LongSupplier[] previous = {() -> 0};
        return iteration -> {
          checkReply(previous[0].getAsLong(), (long) iteration * size);
          previous[0] = client.incrementOnCommit(key, size);
        };
      };
    }
  }

  /** WATCH, read and EXEC on the caller's own counter, so that no attempt is aborted. */
  record Watched() implements Workload {
    @Override
    public String command() {
      return "WATCH";
    }

    @Override
    public IntFunction<Operation> prepare(Client client) {
      return caller -> {
        String key = newCounter(client, caller);
        return iteration -> checkReply(client.incrementWatched(key), Integer.toString(iteration));
      };
    }
  }

  /** Takes and releases the caller's own lock. The pair is the operation. */
  record Locked() implements Workload {
    @Override
    public String command() {
      return "EVALSHA";
    }

    @Override
    public IntFunction<Operation> prepare(Client client) {
      return caller -> requireGranted(client.lockAndRelease("lock:" + caller));
    }
  }

  /** Takes a permit of the caller's own key, under a limit that no caller reaches. */
  record Limited(boolean tokenBucket) implements Workload {
    private static final int LIMIT = 10_000;
    private static final Duration PERIOD = Duration.ofSeconds(1);

    @Override
    public String command() {
      return "EVALSHA";
    }

    @Override
    public IntFunction<Operation> prepare(Client client) {
      return caller ->
          requireGranted(
              tokenBucket
                  ? client.tokenBucket("limit:" + caller, LIMIT, PERIOD)
                  : client.slidingWindow("limit:" + caller, LIMIT, PERIOD));
    }
  }

  private static Operation requireGranted(BooleanSupplier request) {
    return iteration -> checkReply(request.getAsBoolean(), true);
  }

  private static String newCounter(Client client, int caller) {
    String key = "counter:" + caller;
    client.set(key, "0");
    return key;
  }
}
