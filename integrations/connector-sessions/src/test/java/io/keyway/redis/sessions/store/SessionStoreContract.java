package io.keyway.redis.sessions.store;

import static io.keyway.redis.sessions.store.TestNode.getList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What two nodes must agree on in each topology. */
abstract class SessionStoreContract {
  final String applicationName = "shop {" + UUID.randomUUID();

  @AutoClose final TestNode first = new TestNode(getUrl(), applicationName);
  @AutoClose final TestNode second = new TestNode(getUrl(), applicationName);

  abstract String getUrl();

  @Test
  void changesReachTheOtherNode() {
    for (int i = 0; i < 20; i++) { // Several shards.
      String id = first.createSession(Map.of("a", 1, "b", 2, "list", new ArrayList<>()));
      second.runRequest(
          id,
          session -> {
            session.setAttribute("a", "changed");
            session.removeAttribute("b");
            getList(session).add("mutated");
          });

      assertThat(first.readAttributes(id))
          .isEqualTo(Map.of("a", "changed", "list", List.of("mutated")));
    }
  }

  @Test
  void parallelRequestsKeepEachOthersChanges() {
    String id = first.createSession(Map.of("both", 0, "removed", 0, "list", new ArrayList<>()));
    first.runRequest(
        id,
        slow -> {
          slow.getAttributeNames().forEach(slow::getAttribute);
          slow.setAttribute("both", "slow");
          second.runRequest(
              id,
              fast -> {
                fast.setAttribute("both", "fast");
                fast.removeAttribute("removed");
                getList(fast).add("fast");
              });
        });

    var expected = Map.of("both", "slow", "list", List.of("fast"));
    assertThat(first.readAttributes(id)).isEqualTo(expected);
    assertThat(second.readAttributes(id)).isEqualTo(expected);
  }

  @Test
  void anInvalidatedSessionIsDestroyedOnceAndNotSavedAgain() {
    String id = first.createSession(Map.of("a", 1));
    var destroyCount = new AtomicInteger();
    try (SessionHandle writer = first.loadSession(id);
        SessionHandle invalidator = first.loadSession(id)) {
      second.runRequest(id, session -> session.invalidate(destroyCount::incrementAndGet));
      writer.setAttribute("a", 2);
      writer.save();
      invalidator.invalidate(destroyCount::incrementAndGet);
    }

    assertThat(destroyCount).hasValue(1);
    assertThat(first.readAttributes(id)).isNull();
    assertThat(first.store.isAvailable(id)).as("the key is gone").isTrue();
  }

  @Test
  void aChangeOfIdKeepsTheSessionAndTheChangesOfRequestsInFlight() {
    String oldId = first.createSession(Map.of("a", 1));
    try (SessionHandle inFlight = second.loadSession(oldId);
        SessionHandle login = first.loadSession(oldId)) {
      login.changeId(true);
      inFlight.setAttribute("b", 2);
      inFlight.save();

      assertThatThrownBy(() -> inFlight.changeId(false)).isInstanceOf(IllegalStateException.class);
      assertThat(first.readAttributes(oldId)).isNull();
      assertThat(second.readAttributes(login.getId())).isEqualTo(Map.of("a", 1, "b", 2));
      assertThat(SessionIds.mayHoldLogin(oldId)).isFalse();
      assertThat(SessionIds.mayHoldLogin(login.getId())).isTrue();
    }
  }

  @Test
  void anExpiredSessionIsPassedToOneNode() {
    String id = first.createSession(Map.of("a", 1));
    first.runRequest(id, session -> session.setTimeout(1));

    List<String> removed = new ArrayList<>();
    await().until(() -> removed.addAll(second.removeExpiredSessions()));
    assertThat(removed).containsExactly(id + " 1");
    assertThat(first.removeExpiredSessions()).isEmpty();
    assertThat(first.readAttributes(id)).isNull();
  }
}
