package io.keyway.redis.it.app;

import io.keyway.redis.Message;
import io.keyway.redis.RedisConnectionFactory;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import jakarta.inject.Inject;

/**
 * Subscribes as it starts and never closes. It appends each message and its thread context to a
 * Redis list.
 */
@ApplicationScoped
public class Subscriber {
  public static final String CHANNEL = "news";
  public static final String REPORT = "news:report";

  @Inject RedisConnectionFactory factory;

  void start(@Observes Startup startup) {
    factory.subscribe(CHANNEL, this::report);
  }

  private void report(Message<String> message) {
    Thread thread = Thread.currentThread();
    factory
        .redis()
        .execute(
            "RPUSH",
            REPORT,
            message.value(),
            "own loader: " + LoaderReporter.isContextLoader(),
            "container thread: " + !thread.getName().startsWith("keyway"),
            "subscriptions: " + factory.diagnostics().subscriptions());
  }
}
