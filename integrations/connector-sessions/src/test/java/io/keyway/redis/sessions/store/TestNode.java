package io.keyway.redis.sessions.store;

import io.keyway.redis.RedisClient;
import io.keyway.redis.spi.ExtensionContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** One node's store, with a client of its own. */
final class TestNode implements AutoCloseable {
  static final int MAX_BYTES = 200_000;
  static final int TIMEOUT_SECONDS = 600;
  static final Activation NO_ACTIVATION =
      new Activation() {
        @Override
        public void notifyWillPassivate(Object value) {}

        @Override
        public void notifyDidActivate(Object value) {}
      };

  final RedisClient client;
  final SessionStore store;

  TestNode(String url, String applicationName) {
    client = RedisClient.create(url);
    var settings =
        new SessionSettings(applicationName, MAX_BYTES, 2 * MAX_BYTES, Duration.ofSeconds(1));
    store =
        new SessionStore(ExtensionContext.of(client), settings, TestNode.class.getClassLoader());
  }

  /** Stores a new session, and returns its id. */
  String createSession(Map<String, ?> attributes) {
    try (SessionHandle session =
        store.createSession(SessionIds.createId(), TIMEOUT_SECONDS, NO_ACTIVATION)) {
      attributes.forEach(session::setAttribute);
      session.save();
      return session.getId();
    }
  }

  SessionHandle loadSession(String id) {
    return store.loadSession(id, true, NO_ACTIVATION);
  }

  /** Loads the session, runs {@code action}, and saves. */
  void runRequest(String id, Consumer<SessionHandle> action) {
    try (SessionHandle session = loadSession(id)) {
      action.accept(session);
      session.save();
    }
  }

  /** Returns the session's attributes, or null if it does not exist. */
  Map<String, Object> readAttributes(String id) {
    try (SessionHandle session = loadSession(id)) {
      return session == null
          ? null
          : session.getAttributeNames().stream()
              .collect(Collectors.toMap(name -> name, session::getAttribute));
    }
  }

  /**
   * Runs one expiry scan, and returns the id and the attribute "a" of each session that it ended.
   */
  List<String> removeExpiredSessions() {
    List<String> removed = new ArrayList<>();
    for (String key :
        store.findDueKeys(failure -> {
          throw new AssertionError(failure);
        })) {
      store.removeIfExpired(
          key,
          NO_ACTIVATION,
          session -> removed.add(session.getId() + " " + session.getAttribute("a")));
    }
    return removed;
  }

  @SuppressWarnings("unchecked")
  static List<Object> getList(SessionHandle session) {
    return (List<Object>) session.getAttribute("list");
  }

  @Override
  public void close() {
    client.closeAndWait();
  }
}
