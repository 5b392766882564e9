package io.keyway.redis.sample.recipes;

import io.keyway.redis.Redis;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * A queue on a list that loses no job when a worker dies. Taking a job only leases it: unless the
 * worker calls {@link #done} before the timeout, the next worker gets it. A job can therefore run
 * twice.
 */
@Dependent
public class JobQueue {
  /** A piece of work. Its id stays the same when it is handed out again. */
  public record Job(String id, String payload) {}

  static final int CAPACITY = 10_000;

  private static final Script OFFER = Script.fromResource(JobQueue.class, "queue-offer.lua");
  private static final Script TAKE = Script.fromResource(JobQueue.class, "queue-take.lua");

  private final Redis redis;

  @Inject
  public JobQueue(Redis redis) {
    this.redis = redis;
  }

  /** Adds a job at the end, or returns false if the queue is full. */
  public boolean offer(String queue, String payload) {
    // The id keeps equal payloads apart in the set of leased jobs.
    String job = encodeJob(new Job(UUID.randomUUID().toString(), payload));
    return redis.eval(OFFER, keys(queue), List.of(job, Integer.toString(CAPACITY))).asLong() == 1;
  }

  /** Leases the next job for {@code timeToFinish}. It does not wait for one. */
  public Optional<Job> take(String queue, Duration timeToFinish) {
    if (timeToFinish.toMillis() < 1) {
      throw new IllegalArgumentException("The time to finish a job must be positive.");
    }
    Reply job = redis.eval(TAKE, keys(queue), List.of(Long.toString(timeToFinish.toMillis())));
    return Optional.ofNullable(job.asString()).map(JobQueue::decodeJob);
  }

  /** Removes a finished job permanently. */
  public void done(String queue, Job job) {
    redis.zrem(leasedKey(queue), List.of(encodeJob(job)));
  }

  private static String encodeJob(Job job) {
    return job.id() + ":" + job.payload();
  }

  private static Job decodeJob(String stored) {
    int colon = stored.indexOf(':');
    return new Job(stored.substring(0, colon), stored.substring(colon + 1));
  }

  private static List<String> keys(String queue) {
    return List.of("shop:{queue:" + queue + "}:waiting", leasedKey(queue));
  }

  private static String leasedKey(String queue) {
    return "shop:{queue:" + queue + "}:lent";
  }
}
