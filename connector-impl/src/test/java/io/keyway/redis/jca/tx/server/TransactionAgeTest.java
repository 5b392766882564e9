package io.keyway.redis.jca.tx.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.enterprise.transaction.JavaEETransactionImpl;
import org.junit.jupiter.api.Test;

class TransactionAgeTest {
  @Test
  void aFailureAffectsOnlyItsOwnCall() {
    var failing =
        new JavaEETransactionImpl(() -> {
          throw new IllegalStateException("the transaction has ended");
        });

    assertThat(TransactionAge.measure(failing)).isZero();
    assertThat(TransactionAge.measure(new JavaEETransactionImpl(() -> 0))).isPositive();
  }
}
