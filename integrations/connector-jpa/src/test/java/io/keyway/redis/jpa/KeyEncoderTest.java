package io.keyway.redis.jpa;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;

class KeyEncoderTest {
  @Test
  void differentIdentifiersAndTenantsHaveDifferentKeys() {
    assertThat(
            List.of(
                KeyEncoder.encode(null, "a/b"),
                KeyEncoder.encode("a", "b"),
                KeyEncoder.encode("b", "b"),
                KeyEncoder.encode(null, "(a,b)"),
                KeyEncoder.encode(null, new Object[] {"a", "b"}),
                KeyEncoder.encode(null, new Object[] {"a,b"}),
                KeyEncoder.encode(null, new Object[] {null}),
                KeyEncoder.encode(null, new Object[] {"~"}),
                KeyEncoder.encode(null, "\uD83D"),
                KeyEncoder.encode(null, "\uD83E"),
                KeyEncoder.encode(null, "x".repeat(1_000)),
                KeyEncoder.encode(null, "x".repeat(1_001))))
        .doesNotHaveDuplicates()
        .allMatch(key -> key.length() <= 200);
  }

  @Test
  void identifiersOfOneRowHaveOneKey() {
    OffsetDateTime time = Instant.EPOCH.atOffset(ZoneOffset.ofHours(2));

    assertThat(KeyEncoder.encode(null, 17)).isEqualTo(KeyEncoder.encode(null, 17L));
    assertThat(KeyEncoder.encode(null, time))
        .isEqualTo(KeyEncoder.encode(null, time.withOffsetSameInstant(ZoneOffset.UTC)));
  }

  @Test
  void anUnknownTypeHasNoKey() {
    assertThat(KeyEncoder.encode(null, new Object[] {1, new Model.Weight(1)})).isNull();
  }
}
