package io.keyway.redis.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.keyway.redis.Codec;
import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Validation and encoding of arguments, before anything is sent. */
class ArgumentsTest {
  private static final Codecs<String, String> STRINGS = Codecs.STRINGS;

  @Test
  void aPositiveDurationIsRoundedUp() {
    assertThat(formatCommandLine(ExpiryCommands.expire(STRINGS, "k", ofNanos(1))))
        .isEqualTo("PEXPIRE k 1");
    assertThat(formatCommandLine(StringCommands.set(STRINGS, "k", "v", ofNanos(1_000_001))))
        .isEqualTo("SET k v PX 2");
    assertThat(formatCommandLine(ListCommands.blpop(STRINGS, ofNanos(1), List.of("k"))))
        .isEqualTo("BLPOP k 0.0015");
    assertThat(formatCommandLine(ListCommands.blpop(STRINGS, Duration.ZERO, List.of("k"))))
        .isEqualTo("BLPOP k 0");
  }

  @Test
  void anOutOfRangeTimeIsRefused() {
    assertRefused(() -> ExpiryCommands.expire(STRINGS, "k", ofNanos(-1)), "must not be negative");
    assertRefused(
        () -> ListCommands.blpop(STRINGS, ofSeconds(-1), List.of("k")), "must not be negative");
    assertRefused(() -> Expiry.in(Duration.ZERO), "timeToLive must be positive");
    assertRefused(() -> Expiry.in(ChronoUnit.FOREVER.getDuration()), "too long");
    assertRefused(() -> Expiry.in(ofMillis(Long.MAX_VALUE)), "too long");
    assertRefused(() -> Expiry.at(Instant.MAX), "too late");
  }

  @Test
  void anEmptyCollectionIsRefusedWhereTheServerWouldRefuseIt() {
    assertRefused(() -> KeyCommands.del(STRINGS, List.of()), "keys is empty");
    assertRefused(() -> SetCommands.sadd(STRINGS, "k", Set.of()), "members is empty");
    assertRefused(() -> HashCommands.hset(STRINGS, "k", Map.of()), "values is empty");
    assertRefused(() -> StreamCommands.xread(STRINGS, Map.of()), "streams is empty");
  }

  @Test
  void aBitFieldWidthMustBeSupportedByTheServer() {
    assertRefused(() -> BitField.unsigned(64, 0), "from 1 to 63");
    assertRefused(() -> BitField.signed(0, 0), "from 1 to 64");
  }

  @Test
  void optionsAreImmutableAndTheLastOfAGroupWins() {
    SortOptions descending = SortOptions.DEFAULT.order(SortOrder.DESC);
    SortOptions ascending = descending.order(SortOrder.ASC);

    assertThat(formatCommandLine(KeyCommands.sort(STRINGS, "k", descending)))
        .isEqualTo("SORT k DESC");
    assertThat(formatCommandLine(KeyCommands.sort(STRINGS, "k", ascending)))
        .isEqualTo("SORT k ASC");
  }

  @Test
  void messagesGoThroughTheValueCodecAndChannelsDoNot() {
    var codecs =
        new Codecs<>(BinaryCodecs.KEYS, Codec.of((Integer n) -> new byte[] {'n'}, bytes -> 0));

    assertThat(formatCommandLine(ServerCommands.publish(codecs, "канал", 1)))
        .isEqualTo("PUBLISH канал n");
    assertThat(formatCommandLine(ServerCommands.spublish(codecs, "канал", 1)))
        .isEqualTo("SPUBLISH канал n");
  }

  @Test
  void resultsPrintNoStoredValue() {
    assertThat(
            List.of(
                    new KeyValue<>("k", "secret"),
                    new Scored<>("secret", 1),
                    new ScanPage<>("0", List.of("secret")),
                    new StreamEntry<>("1-0", Map.of("f", "secret")),
                    new GeoMatch<>("secret", 0, 0, new GeoPoint(0, 0)),
                    new SlowlogEntry(1, Instant.EPOCH, Duration.ZERO, List.of("secret"), "", ""))
                .toString())
        .doesNotContain("secret");
  }

  private static void assertRefused(Runnable call, String message) {
    assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(message);
  }

  private static String formatCommandLine(Command<?> command) {
    return String.join(
        " ",
        IntStream.range(0, command.size())
            .mapToObj(i -> new String(command.argument(i), UTF_8))
            .toList());
  }
}
