package io.keyway.redis.consumer;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.Codec;
import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.Reply;
import io.keyway.redis.Subscription;
import io.keyway.redis.Topic;
import io.keyway.redis.client.Client;
import io.keyway.redis.client.pubsub.ClientSubscription;
import io.keyway.redis.config.Setting;
import io.keyway.redis.messaging.ChannelListener;
import io.keyway.redis.util.Deadline;
import java.lang.System.Logger.Level;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Delivers channels and keyspace notifications to one bean. A subscription bounds its own backlog
 * and reconnects by itself, so the consumer thread only opens one, and checks the server's
 * configuration.
 */
public final class ChannelConsumer extends AbstractConsumer {
  /** A restart or a failover can change the server's {@code notify-keyspace-events}. */
  private static final long CONFIG_CHECK_INTERVAL_NANOS = SECONDS.toNanos(5);

  private static final Command<Reply> CONFIG_GET =
      Command.of("CONFIG", "GET", "notify-keyspace-events");

  private final ChannelOptions options;
  private final PausableListener listener;
  private volatile @Nullable String notificationProblem;

  // Confined to the consumer thread.
  private @Nullable Subscription subscription;
  private boolean checksConfig;

  public ChannelConsumer(
      ChannelOptions options,
      ConsumerContext context,
      ListenerEndpoint.Factory<ChannelListener> endpointFactory) {
    super(context, options.stopTimeout());
    this.options = options;
    this.listener = new PausableListener(availability, endpointFactory, counters);
  }

  @Override
  void runIteration(Client client) throws InterruptedException {
    if (subscription != null) {
      sleepUnlessStopped(checksConfig ? CONFIG_CHECK_INTERVAL_NANOS : Deadline.FOREVER);
    } else {
      subscribe(client);
    }
    if (checksConfig && !isStopRequested()) {
      checkNotificationsEnabled(client);
    }
  }

  private void subscribe(Client client) {
    List<Topic> notifications =
        options.buildNotificationTopics(client.settings().get(Setting.DATABASE));
    ClientSubscription opened = client.subscribe(options.topics(), Codec.BYTES, listener);
    subscription = opened;
    opened.addWithRetry(notifications); // An unreachable primary must not delay the others.
    checksConfig = !notifications.isEmpty();
    for (String event : NotificationFlags.listUnknownEvents(options)) {
      LOG.log(Level.WARNING, this + " has keyEvents=" + event + ", which no known event matches");
    }
  }

  /** Notifications are off by default. Hosted servers often reject CONFIG GET. */
  private void checkNotificationsEnabled(Client client) {
    try {
      String problem = null;
      for (Reply reply : client.queryPrimaries(CONFIG_GET)) {
        if (reply.isError() || reply.asList().isEmpty()) {
          checksConfig = reply.isError("LOADING") || reply.isError("BUSY");
          LOG.log(Level.INFO, this + " cannot check whether notify-keyspace-events has its events");
          break;
        }
        String setting = Codecs.STRINGS.value(reply.asList().getLast());
        problem = problem != null ? problem : NotificationFlags.findProblem(options, setting);
      }
      if (problem != null && !problem.equals(notificationProblem)) {
        LOG.log(Level.WARNING, this + " misses notifications: " + problem);
      }
      notificationProblem = problem;
    } catch (RedisException _) {
      // The subscription reports the outage, and the next check follows.
    }
  }

  @Override
  void stopDeliveries() {
    listener.close();
  }

  @Override
  boolean drainAndCleanUp(Deadline deadline) throws InterruptedException {
    if (subscription != null) {
      subscription.close();
    }
    return listener.awaitTermination(deadline.remainingNanos());
  }

  @Override
  public void pause() {
    listener.setPaused(true);
  }

  @Override
  public void resume() {
    listener.setPaused(false);
  }

  @Override
  public boolean isPaused() {
    return listener.isPaused();
  }

  @Override
  public boolean isConnected() {
    Client client = client();
    return super.isConnected()
        && client != null
        && client.diagnostics().interruptedSubscriptions() == 0;
  }

  @Override
  public State getState() {
    State state = super.getState();
    return state == State.ACTIVE && notificationProblem != null
        ? State.NOTIFICATIONS_DISABLED
        : state;
  }
}
