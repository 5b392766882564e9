package io.keyway.redis.benchmarks;

import io.keyway.redis.benchmarks.clients.Client;
import io.keyway.redis.benchmarks.clients.ConsumedStream;
import io.keyway.redis.benchmarks.clients.Order;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A stream's entries of 100 bytes, on their way to listeners. Each has one caller. */
interface Delivery extends Workload {
  String VALUE = "x".repeat(100);

  @Override
  default String command() {
    return "XREADGROUP";
  }

  @Override
  default boolean matchesServerCount(long serverCallCount, long operations) {
    return serverCallCount >= operations / batch();
  }

  /**
   * A backlog, from the first read until the server has every acknowledgement. The group is rewound
   * for each call, so that no producer competes for the cores.
   *
   * @param typed whether each value is JSON, which the client decodes for its listener
   */
  record Backlog(int batch, int listeners, boolean typed) implements Delivery {
    private static final String FILL =
        """
        for _ = 1, ARGV[4] do redis.call('XADD', KEYS[1], 'MAXLEN', ARGV[4], '*', ARGV[2], ARGV[3]) end
        redis.call('XGROUP', 'SETID', KEYS[1], ARGV[1], '$')
        return 0
        """;

    /** The new entry, which replaces the oldest, wakes a blocked read. */
    private static final String REWIND =
        """
        redis.call('XADD', KEYS[1], 'MAXLEN', ARGV[4], '*', ARGV[2], ARGV[3])
        redis.call('XGROUP', 'SETID', KEYS[1], ARGV[1], 0)
        return 0
        """;

    private static final String PENDING = "return redis.call('XPENDING', KEYS[1], ARGV[1])[1]";

    @Override
    public IntFunction<Operation> prepare(Client client) {
      CountingListener arrivals = new CountingListener(batch);
      ConsumedStream inbox =
          typed ? client.listenTyped(listeners, arrivals) : client.listen(listeners, arrivals);
      String value = typed ? Order.formatJson(VALUE) : VALUE;
      String[] arguments = {
        ConsumedStream.GROUP, ConsumedStream.FIELD, value, Integer.toString(batch)
      };
      inbox.evaluate(FILL, arguments);
      return caller ->
          iteration -> {
            inbox.evaluate(REWIND, arguments);
            arrivals.await(iteration);
            while (inbox.evaluate(PENDING, ConsumedStream.GROUP) > 0) {
              // The last acknowledgements are a round trip away.
            }
          };
    }
  }

  /** One entry into an idle stream, from before XADD until its listener has been called. */
  record SingleEntry() implements Delivery {
    @Override
    public Duration idleTime() {
      return Duration.ofMillis(3);
    }

    @Override
    public IntFunction<Operation> prepare(Client client) {
      CountingListener arrivals = new CountingListener(1);
      ConsumedStream inbox = client.listen(1, arrivals);
      return caller ->
          iteration -> {
            inbox.add(VALUE);
            arrivals.await(iteration);
          };
    }
  }

  /** The listener. It counts the entries that have the right value. */
  final class CountingListener implements Consumer<@Nullable String> {
    private final int entriesPerIteration;
    private final AtomicLong count = new AtomicLong();
    private final Semaphore completedIterations = new Semaphore(0);

    CountingListener(int entriesPerIteration) {
      this.entriesPerIteration = entriesPerIteration;
    }

    @Override
    public void accept(@Nullable String value) {
      if (VALUE.equals(value) && count.incrementAndGet() % entriesPerIteration == 0) {
        completedIterations.release();
      }
    }

    void await(int iteration) {
      try {
        if (!completedIterations.tryAcquire(30, TimeUnit.SECONDS)
            || count.get() != (iteration + 1L) * entriesPerIteration) {
          throw new IllegalStateException("Entries were lost, changed or delivered twice");
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException(e);
      }
    }
  }
}
