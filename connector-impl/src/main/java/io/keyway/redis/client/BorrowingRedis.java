package io.keyway.redis.client;

import io.keyway.redis.Command;
import io.keyway.redis.Pending;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.commands.AsyncCommands;
import io.keyway.redis.commands.QueuedCommands;
import io.keyway.redis.dispatch.ObservedCall;
import io.keyway.redis.routing.CommandRequirements;
import io.keyway.redis.routing.CommandSpec.Trait;
import io.keyway.redis.routing.CommandTable;
import io.keyway.redis.spi.CallListener;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs each command on a connection that is borrowed for that command alone. */
public final class BorrowingRedis implements Redis {
  private final RedisConnectionFactory factory;
  private final Supplier<ClientConnection> nonBlockingBorrow;
  private final @Nullable Duration timeout;
  private final boolean immediate;
  private final @Nullable CallListener listener;

  /**
   * Creates the {@code Redis} of a factory.
   *
   * @param nonBlockingBorrow returns a connection without waiting for a lease or for the server
   */
  public BorrowingRedis(
      RedisConnectionFactory factory, Supplier<ClientConnection> nonBlockingBorrow) {
    this(factory, nonBlockingBorrow, null, false, null);
  }

  private BorrowingRedis(
      RedisConnectionFactory factory,
      Supplier<ClientConnection> nonBlockingBorrow,
      @Nullable Duration timeout,
      boolean immediate,
      @Nullable CallListener listener) {
    this.factory = factory;
    this.nonBlockingBorrow = nonBlockingBorrow;
    this.timeout = timeout;
    this.immediate = immediate;
    this.listener = listener;
  }

  /** Returns a view that reports to {@code listener}. Each call includes its borrow. */
  public Redis withListener(@Nullable CallListener listener) {
    return new BorrowingRedis(factory, nonBlockingBorrow, timeout, immediate, listener);
  }

  @Override
  public <T extends @Nullable Object> T execute(Command<T> command) {
    return listener == null
        ? send(command)
        : ObservedCall.run(listener, command.toString(), 1, () -> send(command));
  }

  private <T extends @Nullable Object> T send(Command<T> command) {
    checkStateless(command);
    try (RedisConnection connection = borrow()) {
      return connection.execute(command);
    }
  }

  @Override
  public AsyncCommands<String, String> async() {
    return (StringCodecAsyncCommands) this::executeAsync;
  }

  private <T extends @Nullable Object> CompletableFuture<T> executeAsync(Command<T> command) {
    return listener == null
        ? sendAsync(command, null)
        : ObservedCall.start(listener, command.toString(), 1, call -> sendAsync(command, call));
  }

  private <T extends @Nullable Object> CompletableFuture<T> sendAsync(
      Command<T> command, @Nullable ObservedCall observed) {
    try {
      checkStateless(command);
      try (RedisConnection connection = applyOptions(nonBlockingBorrow.get())) {
        return ((ClientConnection) connection).executeOnlyCommand(command, observed);
      }
    } catch (RedisException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  @Override
  public QueuedCommands<String, String> onCommit() {
    return createQueuedCommands(RedisConnection::onCommit);
  }

  @Override
  public QueuedCommands<String, String> onCommitOrNow() {
    return createQueuedCommands(RedisConnection::onCommitOrNow);
  }

  @Override
  public QueuedCommands<String, String> afterCommit() {
    return createQueuedCommands(RedisConnection::afterCommit);
  }

  /** The borrow does not contact Redis, whose state matters only at the commit. */
  private StringCodecQueuedCommands createQueuedCommands(
      Function<RedisConnection, QueuedCommands<String, String>> toQueue) {
    return new StringCodecQueuedCommands() {
      @Override
      public <T extends @Nullable Object> Pending<T> execute(Command<T> command) {
        try (RedisConnection connection = applyOptions(nonBlockingBorrow.get())) {
          return toQueue
              .apply(((ClientConnection) connection).withListener(listener))
              .execute(command);
        }
      }
    };
  }

  @Override
  public Redis immediately() {
    return new BorrowingRedis(factory, nonBlockingBorrow, timeout, true, listener);
  }

  private RedisConnection borrow() {
    return applyOptions(factory.getConnection());
  }

  private RedisConnection applyOptions(RedisConnection borrowed) {
    RedisConnection connection = immediate ? borrowed.immediately() : borrowed;
    return timeout == null ? connection : connection.withTimeout(timeout);
  }

  private static void checkStateless(Command<?> command) {
    CommandRequirements requirements = CommandTable.DEFAULT.resolveRequirements(command);
    if (requirements.has(Trait.STATE) || requirements.has(Trait.CONFIRMS_WRITES)) {
      throw Failure.refused(
          command
              + " depends on or changes the state of its socket. Use a connection from lease().");
    }
  }

  @Override
  public Redis withTimeout(Duration timeout) {
    return new BorrowingRedis(
        factory, nonBlockingBorrow, Duration.ofNanos(Deadline.nanos(timeout)), immediate, listener);
  }
}
