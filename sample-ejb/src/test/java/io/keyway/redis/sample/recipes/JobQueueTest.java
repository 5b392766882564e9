package io.keyway.redis.sample.recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.RedisClient;
import io.keyway.redis.sample.recipes.JobQueue.Job;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JobQueueTest extends RecipeTest {
  private static final Duration HOUR = Duration.ofHours(1);

  private JobQueue queue;

  @BeforeEach
  void create() {
    queue = new JobQueue(redis);
  }

  @Test
  void jobsComeInOrderAndLeaveNothingBehind() {
    List<String> payloads = List.of("same", "same", "", SPECIAL_CHARACTERS_NAME);
    payloads.forEach(payload -> queue.offer("q", payload));

    List<Job> jobs = Stream.generate(() -> queue.take("q", HOUR).orElseThrow()).limit(4).toList();

    assertThat(jobs).doesNotHaveDuplicates().extracting(Job::payload).isEqualTo(payloads);
    assertThat(queue.take("q", HOUR)).isEmpty();
    jobs.forEach(job -> queue.done("q", job));
    assertThat(redis.keys("*")).isEmpty();
  }

  @Test
  void theJobOfAWorkerThatDiedGoesToOneOther() {
    queue.offer("q", "work");
    Job lost;
    try (RedisClient dying = RedisClient.create(topology.url())) {
      lost = new JobQueue(dying.redis()).take("q", Duration.ofMillis(20)).orElseThrow();
    }

    assertThat(await().until(() -> queue.take("q", HOUR), Optional::isPresent)).contains(lost);
    assertThat(queue.take("q", HOUR)).isEmpty();
  }

  @Test
  void competingWorkersEachGetAJobOfTheirOwn() {
    ConcurrentCallers.of(100, i -> queue.offer("q", "job" + i));

    assertThat(ConcurrentCallers.of(100, i -> queue.take("q", HOUR).orElseThrow().payload()))
        .doesNotHaveDuplicates();
  }

  @Test
  void aFullQueueRefusesUntilAJobIsDone() {
    redis.rpush("shop:{queue:q}:waiting", Collections.nCopies(JobQueue.CAPACITY, "id:work"));
    Job job = queue.take("q", HOUR).orElseThrow();
    assertThat(queue.offer("q", "more")).isFalse();

    queue.done("q", job);

    assertThat(queue.offer("q", "more")).isTrue();
    assertThatIllegalArgumentException().isThrownBy(() -> queue.take("q", Duration.ZERO));
  }
}
