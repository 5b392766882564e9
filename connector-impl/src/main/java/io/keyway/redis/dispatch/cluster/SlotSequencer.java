package io.keyway.redis.dispatch.cluster;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one connection's calls in order, slot by slot. Any asynchronous call may yet be redirected,
 * so a later call on the same slot waits until it has ended. A call whose slots are not known
 * beforehand waits for all, and all wait for it. A cancelled call retains no entry.
 */
final class SlotSequencer {
  private static final int ALL_SLOTS = -1;

  /** One call's entry in the queues of its slots. */
  final class Ticket {
    /** Completes, with no lock held, when the call may start. */
    final CompletableFuture<Void> ready = new CompletableFuture<>();

    private final Set<Integer> slots;
    private final long sequenceNumber = ++lastSequenceNumber;

    private Ticket(Set<Integer> slots) {
      this.slots = slots;
    }

    /** Call it with no lock held. Idempotent. */
    void release() {
      remove(this).forEach(next -> next.ready.complete(null));
    }
  }

  // Guarded by this. Each queue has its oldest ticket first, and bySlot holds no empty queue.
  private final SequencedSet<Ticket> tickets = new LinkedHashSet<>();
  private final Map<Integer, SequencedSet<Ticket>> bySlot = new HashMap<>();
  private long lastSequenceNumber;

  /** Enqueues a call for {@code slots}, or for all slots if that is null. */
  synchronized Ticket enqueue(@Nullable Set<Integer> slots) {
    Ticket ticket = new Ticket(slots == null ? Set.of(ALL_SLOTS) : slots);
    tickets.add(ticket);
    for (int slot : ticket.slots) {
      bySlot.computeIfAbsent(slot, _ -> new LinkedHashSet<>()).add(ticket);
    }
    if (mayStart(ticket)) {
      ticket.ready.complete(null); // It has no dependents yet.
    }
    return ticket;
  }

  /** Removes {@code ticket} and returns the tickets that may now start. */
  private synchronized List<Ticket> remove(Ticket ticket) {
    if (!tickets.remove(ticket)) {
      return List.of();
    }
    List<Ticket> next = new ArrayList<>();
    for (int slot : ticket.slots) {
      SequencedSet<Ticket> queue = Objects.requireNonNull(bySlot.get(slot));
      queue.remove(ticket);
      if (queue.isEmpty()) {
        bySlot.remove(slot);
      } else {
        next.add(queue.getFirst());
      }
    }
    if (ticket.slots.contains(ALL_SLOTS)) {
      bySlot.values().forEach(queue -> next.add(queue.getFirst()));
    } else if (!tickets.isEmpty()) {
      next.add(tickets.getFirst());
    }
    next.removeIf(candidate -> candidate.ready.isDone() || !mayStart(candidate));
    return next;
  }

  private boolean mayStart(Ticket ticket) {
    return ticket.slots.contains(ALL_SLOTS)
        ? tickets.getFirst() == ticket
        : hasNoPredecessor(ticket, ALL_SLOTS)
            && ticket.slots.stream().allMatch(slot -> hasNoPredecessor(ticket, slot));
  }

  private boolean hasNoPredecessor(Ticket ticket, int slot) {
    SequencedSet<Ticket> queue = bySlot.get(slot);
    return queue == null || queue.getFirst().sequenceNumber >= ticket.sequenceNumber;
  }
}
