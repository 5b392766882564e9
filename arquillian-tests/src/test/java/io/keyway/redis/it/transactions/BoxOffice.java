package io.keyway.redis.it.transactions;

import io.keyway.redis.toolkit.HeldLock;
import io.keyway.redis.toolkit.OnceGuard;
import io.keyway.redis.toolkit.Toolkit;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;
import java.sql.SQLException;
import java.time.Duration;

/** The manual's lock and guard in container-managed transactions, with rows in the ledger. */
@Stateless
public class BoxOffice {
  @Inject Toolkit toolkit;
  @Inject Ledger ledger;

  /** Sells the first free seat. {@code beforeCommit} runs after the lock is closed. */
  public void sellNextSeat(String show, Runnable beforeCommit) throws SQLException {
    try (HeldLock _ = toolkit.lock(show).acquire(Duration.ofMinutes(1))) {
      ledger.insertRow(show, ledger.ids(show).size());
    }
    beforeCommit.run();
  }

  /** Returns the receipt. {@code beforeCommit} runs after the claim is completed. */
  public String submitPayment(String account, int paymentId, Runnable beforeCommit)
      throws SQLException {
    OnceGuard.Claim claim = toolkit.onceGuard(account, Duration.ofHours(1)).claim("" + paymentId);
    if (!claim.isFirst()) {
      return claim.earlierResult().orElse("still in progress");
    }
    ledger.insertRow(account, paymentId);
    String receipt = "receipt " + paymentId;
    claim.complete(receipt);
    beforeCommit.run();
    return receipt;
  }
}
