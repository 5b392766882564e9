package io.keyway.redis.consumer;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.MessageListener.Gap;
import io.keyway.redis.messaging.ChannelListener;
import io.keyway.redis.messaging.ChannelMessage;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Records each message as "channel value", and each gap by its cause. */
final class RecordingChannelListener implements ChannelListener {
  /** A value for which {@link #onMessage} throws after recording it. */
  static final String POISON = "poison";

  final List<String> lines = new CopyOnWriteArrayList<>();

  @Override
  public void onMessage(ChannelMessage message) {
    lines.add(message.channel() + " " + message.value());
    if (message.value().equals(POISON)) {
      throw new IllegalStateException();
    }
  }

  @Override
  public void onGap(Gap cause) {
    lines.add(cause.name());
  }

  void awaitLines(String... expected) {
    waitUntilAsserted(() -> assertThat(lines).containsExactly(expected));
  }
}
