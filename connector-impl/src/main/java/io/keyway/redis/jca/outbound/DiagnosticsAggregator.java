package io.keyway.redis.jca.outbound;

import io.keyway.redis.client.Client;
import io.keyway.redis.client.DiagnosticsSnapshot;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Sums the diagnostics of the clients that one factory has used, and its failed commits. Of a
 * closed client it keeps only the totals.
 */
final class DiagnosticsAggregator {
  final AtomicLong failedCommits = new AtomicLong();

  private final Set<Client> clients = new HashSet<>();
  private DiagnosticsSnapshot closedClientTotals = DiagnosticsSnapshot.EMPTY;

  synchronized void add(Client client) {
    if (clients.add(client)) {
      accumulateClosedClients();
    }
  }

  synchronized DiagnosticsSnapshot sum() {
    accumulateClosedClients();
    DiagnosticsSnapshot own =
        closedClientTotals.plus(DiagnosticsSnapshot.ofFailedCommits(failedCommits.get()));
    return clients.stream().map(Client::diagnostics).reduce(own, DiagnosticsSnapshot::plus);
  }

  private void accumulateClosedClients() {
    for (Client client : List.copyOf(clients)) {
      if (client.isClosed()) {
        clients.remove(client);
        closedClientTotals = closedClientTotals.plus(client.diagnostics());
      }
    }
  }
}
