package io.keyway.redis.it.typed;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.fixtures.ManualPage;
import org.junit.jupiter.api.Test;

class MessagingManualIT {
  @Test
  void theFirstExamplesAreTheBeansOfTypedMessagesIT() {
    assertThat(ManualPage.readJavaBlocks("messaging.md").subList(0, 2))
        .isEqualTo(ManualPage.readExamples(Intake.class, Registration.class));
  }
}
