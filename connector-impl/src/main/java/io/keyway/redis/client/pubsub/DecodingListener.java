package io.keyway.redis.client.pubsub;

import io.keyway.redis.Codec;
import io.keyway.redis.Message;
import io.keyway.redis.MessageListener;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.LongAdder;

/** Decodes on the listener's thread. Payloads are untrusted, so a failure skips one message. */
final class DecodingListener<T> implements MessageListener<byte[]> {
  private static final System.Logger LOG = SafeLogger.getLogger(DecodingListener.class.getName());

  private final Codec<T> codec;
  private final MessageListener<T> listener;
  private final LongAdder undecodableCount;
  private boolean logged;

  DecodingListener(Codec<T> codec, MessageListener<T> listener, LongAdder undecodableCount) {
    this.codec = codec;
    this.listener = listener;
    this.undecodableCount = undecodableCount;
  }

  @Override
  public void onMessage(Message<byte[]> message) {
    T value;
    try {
      value = codec.decode(message.value());
    } catch (RuntimeException | StackOverflowError e) {
      recordDecodeFailure(message.value().length, e);
      return;
    }
    listener.onMessage(new Message<>(message.topic(), message.channel(), value));
  }

  private void recordDecodeFailure(int byteCount, Throwable thrown) {
    undecodableCount.increment();
    if (!logged) {
      logged = true;
      // Only the exception's type: a parser's message quotes its input.
      LOG.log(
          Level.WARNING,
          "A subscription skipped a message of %s bytes: its codec threw %s."
                  .formatted(byteCount, thrown.getClass().getName())
              + " Diagnostics count any further ones.");
    }
  }

  @Override
  public void onGap(Gap cause) {
    listener.onGap(cause);
  }
}
