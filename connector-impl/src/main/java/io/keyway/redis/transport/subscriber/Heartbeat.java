package io.keyway.redis.transport.subscriber;

import io.keyway.redis.config.Setting;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.transport.Endpoint;
import io.keyway.redis.transport.RedisSocket;
import io.keyway.redis.util.Deadline;
import java.util.function.Consumer;

/**
 * Detects a half-open socket: sends PING every {@code heartbeatInterval}, and closes the socket if
 * it then reads nothing for {@code commandTimeout}. Confined to the event loop.
 */
public final class Heartbeat {
  private final RedisSocket socket;
  private final IoThread io;
  private final long intervalNanos;
  private final long commandTimeoutNanos;
  private final Consumer<Runnable> ping;

  private IoThread.Timer timer = IoThread.Timer.NONE;

  private Heartbeat(RedisSocket socket, Endpoint endpoint, Consumer<Runnable> ping) {
    this.socket = socket;
    this.io = endpoint.io();
    this.intervalNanos = Deadline.nanos(endpoint.settings().get(Setting.HEARTBEAT_INTERVAL));
    this.commandTimeoutNanos = Deadline.nanos(endpoint.settings().get(Setting.COMMAND_TIMEOUT));
    this.ping = ping;
  }

  /**
   * Runs the heartbeat from the socket's handshake until it closes.
   *
   * @param ping sends a PING, and runs its argument on any reply, including NOPERM
   */
  public static void start(RedisSocket socket, Endpoint endpoint, Consumer<Runnable> ping) {
    Heartbeat heartbeat = new Heartbeat(socket, endpoint, ping);
    socket.whenReady(heartbeat::scheduleNextPing);
    var _ = socket.closed().thenRun(() -> heartbeat.timer.cancel());
  }

  private void scheduleNextPing() {
    reschedule(intervalNanos, this::sendPing);
  }

  private void sendPing() {
    ping.accept(this::scheduleNextPing);
    reschedule(commandTimeoutNanos, this::checkReadTimeout);
  }

  /** Any received bytes count as activity: the reply may be queued behind many messages. */
  private void checkReadTimeout() {
    socket.onTimeout();
    if (socket.isReusable()) {
      reschedule(commandTimeoutNanos, this::checkReadTimeout);
    } else {
      String timeout = "commandTimeout (" + Deadline.format(commandTimeoutNanos) + ")";
      socket.close(socket.newConnectionFailure("no reply to a heartbeat within " + timeout, null));
    }
  }

  private void reschedule(long delayNanos, Runnable task) {
    timer.cancel();
    timer = socket.isClosed() ? IoThread.Timer.NONE : io.schedule(delayNanos, task);
  }
}
