package io.keyway.redis.client.pubsub;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.Topic;
import io.keyway.redis.util.Backoff;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.util.Collection;

/** One outage of a subscription or consumer: logs its start and end, and holds the backoff. */
public final class ReconnectState {
  private static final System.Logger LOG = SafeLogger.getLogger(ReconnectState.class.getName());
  private static final long INITIAL_DELAY_NANOS = MILLISECONDS.toNanos(100);
  private static final long MAX_DELAY_NANOS = SECONDS.toNanos(5);

  private final long startNanos = System.nanoTime();
  private final String subject;
  private final Backoff backoff = new Backoff(INITIAL_DELAY_NANOS, MAX_DELAY_NANOS);

  public ReconnectState(String subject, String cause) {
    this.subject = subject;
    LOG.log(Level.WARNING, subject + " is interrupted and will retry: " + cause);
  }

  ReconnectState(Collection<Topic> topics, Failure cause) {
    this(describeTopics(topics), cause.message());
  }

  private static String describeTopics(Collection<Topic> topics) {
    String first = topics.iterator().next().name().replaceAll("\\p{Cc}", "?");
    String more = topics.size() == 1 ? "" : " and " + (topics.size() - 1) + " more";
    return "The subscription to \"" + first + "\"" + more;
  }

  /** Returns the wait before the next try. It varies, so that clients do not all return at once. */
  public long nextDelayNanos() {
    return backoff.nextJitteredDelayNanos();
  }

  void resetBackoff() {
    backoff.reset();
  }

  public void logRecovery() {
    LOG.log(
        Level.INFO,
        subject + " recovered after " + Deadline.format(System.nanoTime() - startNanos));
  }
}
