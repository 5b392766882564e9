package io.keyway.redis.cdi;

import io.keyway.redis.Command;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.commands.AsyncCommands;
import io.keyway.redis.commands.QueuedCommands;
import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A factory's {@link Redis} that is as serializable as the factory, so that session-scoped beans
 * and stateful EJBs can inject it.
 */
record InjectedRedis(RedisConnectionFactory factory) implements Redis, Serializable {
  @Override
  public <T extends @Nullable Object> T execute(Command<T> command) {
    return factory.redis().execute(command);
  }

  @Override
  public AsyncCommands<String, String> async() {
    return factory.redis().async();
  }

  @Override
  public QueuedCommands<String, String> onCommit() {
    return factory.redis().onCommit();
  }

  @Override
  public QueuedCommands<String, String> onCommitOrNow() {
    return factory.redis().onCommitOrNow();
  }

  @Override
  public QueuedCommands<String, String> afterCommit() {
    return factory.redis().afterCommit();
  }

  @Override
  public Redis immediately() {
    return factory.redis().immediately();
  }

  @Override
  public Redis withTimeout(Duration timeout) {
    return factory.redis().withTimeout(timeout);
  }
}
