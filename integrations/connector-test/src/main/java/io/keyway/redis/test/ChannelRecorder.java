package io.keyway.redis.test;

import io.keyway.redis.Codec;
import io.keyway.redis.Message;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.Topic;
import io.keyway.redis.spi.ExtensionContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Collects the text messages that are published to one channel, until the test ends. */
public final class ChannelRecorder {
  private static final int TIMEOUT_SECONDS = 30;

  private final RedisConnectionFactory factory;
  private final List<String> messages = Collections.synchronizedList(new ArrayList<>());

  /** A message to this channel arrives after all that were published before it. */
  private final String barrierChannel = "keyway-test:" + UUID.randomUUID();

  private final Semaphore barriers = new Semaphore(0);

  ChannelRecorder(RedisConnectionFactory factory, String channel) {
    this.factory = factory;
    factory.subscribe(
        List.of(Topic.channel(channel), Topic.channel(barrierChannel)),
        Codec.STRING,
        this::recordMessage);
  }

  private void recordMessage(Message<String> message) {
    if (message.channel().equals(barrierChannel)) {
      barriers.release();
    } else {
      messages.add(message.value());
    }
  }

  /** Returns all messages that were published before this call, in order. */
  public synchronized List<String> listMessages() {
    try (RedisConnection connection =
        ExtensionContext.of(factory).resolveCaller().openConnection()) {
      connection.publish(barrierChannel, "");
      if (!barriers.tryAcquire(TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
        throw new IllegalStateException(
            "the subscription received nothing for " + TIMEOUT_SECONDS + "s");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("the wait for the messages was interrupted", e);
    }
    return List.copyOf(messages);
  }
}
