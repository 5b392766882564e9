package io.keyway.redis.cdi.broadcast;

import io.keyway.redis.Command;
import io.keyway.redis.MessageListener;
import io.keyway.redis.RedisConnectionFactory;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.Topic;
import io.keyway.redis.spi.ExtensionContext;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** One application's channel on one factory. The application's scope closes its subscription. */
final class BroadcastChannel implements ExtensionContext.Resource {
  private static final System.Logger LOG = System.getLogger(BroadcastChannel.class.getName());
  private static final Duration RETRY_DELAY = Duration.ofSeconds(1);

  private final RedisConnectionFactory factory;
  private final ExtensionContext scope;
  private final Executor executor;
  private final String name;
  private final MessageListener<Envelope> listener;

  // Guarded by this.
  private ExtensionContext.@Nullable ScheduledTask retry;
  private boolean closed;

  /** Must be called on the application's thread. */
  BroadcastChannel(
      RedisConnectionFactory factory, String applicationName, MessageListener<Envelope> listener) {
    this.factory = factory;
    this.scope = ExtensionContext.of(factory);
    this.executor = scope.callbackExecutor();
    this.name = scope.namespace() + ":broadcast:" + applicationName;
    this.listener = listener;
  }

  /** Subscribes, and keeps trying in the background if that fails, so that deployment succeeds. */
  void open() {
    scope.register(this);
    subscribe(true);
  }

  private void subscribe(boolean firstAttempt) {
    try {
      var _ = scope.factory().subscribe(List.of(Topic.channel(name)), Envelope.CODEC, listener);
      if (!firstAttempt) {
        LOG.log(Level.INFO, "Broadcast events are now received on " + name);
      }
    } catch (RedisException e) {
      if (firstAttempt) {
        LOG.log(
            Level.WARNING,
            "No broadcast event is received until subscribing to %s succeeds: %s"
                .formatted(name, e.getMessage()));
      }
      if (e.reason() != Reason.CLOSED) {
        scheduleRetry();
      }
    }
  }

  private synchronized void scheduleRetry() {
    if (!closed) {
      retry = scope.schedule(RETRY_DELAY, () -> executor.execute(() -> subscribe(false)));
    }
  }

  /** Sends after the commit, or at once outside a transaction. It is never sent twice. */
  void publish(Envelope envelope) {
    var command = Command.named("PUBLISH").arg(name).arg(Envelope.CODEC.encode(envelope));
    var _ = factory.redis().afterCommit().execute(command.returning(Reply::asLong));
  }

  @Override
  public synchronized void onScopeClosed() {
    closed = true;
    if (retry != null) {
      retry.cancel();
    }
  }
}
