package io.keyway.redis.consumer;

import static io.keyway.redis.consumer.ConsumerExtension.parseProperties;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.messaging.StreamKeys;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OptionsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "stream= ",
        "group=",
        "startAt=yesterday",
        "concurrency=0",
        "batchSize=1e3",
        "maxDeliveries=-1",
        "retryDelay=500",
        "maxRetryDelay=1ms",
        "claimAfter=10ms",
        "trimAcknowledged=maybe",
        "stopTimeout=0s"
      })
  void aBadValueIsRefusedByName(String property) {
    assertThatThrownBy(() -> StreamOptions.of(parseProperties("stream=s", "group=g", property)))
        .hasMessageStartingWith("the activation property " + property.replaceFirst("=.*", " must"));
  }

  @Test
  void aPubSubBeanRequiresATopic() {
    assertThatThrownBy(() -> ChannelOptions.of(parseProperties()))
        .hasMessageContaining("must be set");
    assertThatThrownBy(() -> ChannelOptions.of(parseProperties("channels=a,,b")))
        .hasMessageContaining("channels must be names");
  }

  @Test
  void theDelayDoublesUpToItsCap() {
    StreamOptions options =
        StreamOptions.of(parseProperties("stream=s", "group=g", "startAt= END "));

    assertThat(LongStream.of(1, 2, 3, 7, 5000).map(options::computeRetryDelayMillis))
        .containsExactly(1000L, 2000L, 4000L, 60_000L, 60_000L);
    assertThat(options.startAt()).isEqualTo("$");
  }

  @Test
  void keyNamesMatchFormatVersion1() {
    assertThat(StreamKeys.of("orders").deadLetters("g")).isEqualTo("orders:{orders}:dead:g");
    assertThat(StreamKeys.of("{shop}:orders").retries("g")).isEqualTo("{shop}:orders:retry:g");
    assertThat(StreamKeys.of("{a}").delayedFields()).isEqualTo("{a}:delayed-fields");
    assertThat(StreamKeys.of("a}b").delayed()).matches("\\{\\d+}:a}b:delayed");
  }
}
