package io.keyway.redis.client.pubsub;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Message;
import io.keyway.redis.MessageListener;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;

/** A listener that records values and gaps in one sequence, and blocks after receiving "block". */
public final class RecordingListener implements MessageListener<String> {
  private final BlockingQueue<Object> events = new LinkedBlockingQueue<>();
  private final Semaphore unblocked = new Semaphore(0);

  @Override
  public void onMessage(Message<String> message) {
    events.add(message.value());
    if (message.value().equals("block")) {
      unblocked.acquireUninterruptibly();
    }
  }

  @Override
  public void onGap(Gap cause) {
    events.add(cause);
  }

  void unblock() {
    unblocked.release();
  }

  public Object next() throws InterruptedException {
    return events.poll(30, SECONDS);
  }

  /** Returns the next message's value, skipping gaps. */
  public Object nextValue() throws InterruptedException {
    Object event = next();
    return event instanceof Gap ? nextValue() : event;
  }

  public void expect(Object... sequence) throws InterruptedException {
    for (Object expected : sequence) {
      assertThat(next()).isEqualTo(expected);
    }
  }

  public void expectNothingMore() {
    assertThat(events).isEmpty();
  }
}
