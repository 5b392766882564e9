package io.keyway.redis.client.pubsub;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.config.Protocol;
import io.keyway.redis.config.Setting;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.pool.Node;
import io.keyway.redis.transport.Endpoint;
import io.keyway.redis.transport.RedisSocket;
import io.keyway.redis.transport.Request;
import io.keyway.redis.transport.subscriber.SubscriberSocket;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Closes a subscription's socket to a standalone server that has been a replica, once the address
 * leads to a primary. A demoted server still answers PING, and a subscriber gets no READONLY.
 *
 * <p>In RESP3 the subscribed socket reports its own server's role. RESP2 allows no such command
 * there, so the shared socket is queried. Once the server is a replica, each check opens a new
 * socket, which resolves the name again. Confined to the event loop.
 */
final class DemotionMonitor {
  private static final long MAX_INTERVAL_NANOS = SECONDS.toNanos(5);
  private static final Failure PROBE_ENDED = new Failure(Reason.CLOSED, "the role probe has ended");

  // The handshake sends the same commands, so no proxy closes a socket because of them.
  private static final Command<Reply> HELLO = Command.of("HELLO", "3");
  private static final Command<Reply> INFO_REPLICATION = Command.of("INFO", "replication");
  private static final List<Reply> REPLICA_FIELD = List.of(Reply.of("role"), Reply.of("replica"));

  private final Node node;
  private final Endpoint endpoint;
  private final SubscriberSocket socket;
  private final Command<Reply> roleQuery;
  private final boolean usesSharedSocket;
  private final long openedAtNanos = System.nanoTime();

  private boolean demoted;
  private boolean queryRejected;
  private IoThread.@Nullable Timer timer;

  private DemotionMonitor(Node node, SubscriberSocket socket) {
    this.node = node;
    this.endpoint = node.endpoint();
    this.socket = socket;
    Protocol protocol = endpoint.settings().get(Setting.PROTOCOL);
    this.usesSharedSocket = protocol == Protocol.RESP2;
    this.roleQuery = usesSharedSocket ? INFO_REPLICATION : HELLO;
  }

  /** Monitors {@code socket} until it closes. */
  static void start(Node node, SubscriberSocket socket) {
    DemotionMonitor monitor = new DemotionMonitor(node, socket);
    // The shared socket must connect now, while the name still resolves to the same server.
    socket.whenReady(monitor.usesSharedSocket ? monitor::checkRole : monitor::scheduleCheck);
    socket.whenClosed(monitor::cancelTimer);
  }

  private void scheduleCheck() {
    if (!socket.isClosed() && !queryRejected) {
      long intervalNanos =
          Math.min(
              MAX_INTERVAL_NANOS,
              Deadline.nanos(endpoint.settings().get(Setting.HEARTBEAT_INTERVAL)));
      timer = endpoint.io().schedule(intervalNanos, this::checkRole);
    }
  }

  private void cancelTimer() {
    if (timer != null) {
      timer.cancel();
    }
  }

  private void checkRole() {
    if (demoted || (usesSharedSocket && endpoint.wasReplicaSince(openedAtNanos))) {
      probeAddress();
    } else if (usesSharedSocket) {
      var _ =
          node.sendInternal(roleQuery, createDeadline())
              .whenCompleteAsync(this::onSharedSocketRole, endpoint.io()::execute);
    } else {
      socket.send(
          List.of(roleQuery), outcome -> onRole(outcome.replies().stream().findAny().orElse(null)));
    }
  }

  private void onSharedSocketRole(@Nullable Reply reply, @Nullable Throwable thrown) {
    queryRejected = thrown != null && Failure.of(thrown).reason() == Reason.LIMIT_EXCEEDED;
    if (reply != null && isReplica(reply)) {
      endpoint.recordReplicaRole();
    }
    onRole(reply);
  }

  private void onRole(@Nullable Reply reply) {
    if (reply != null && isReplica(reply)) {
      demoted = true;
      probeAddress();
    } else {
      queryRejected |= reply != null && (reply.isError("NOPERM") || reply.isError("ERR"));
      scheduleCheck();
    }
  }

  private void probeAddress() {
    RedisSocket probe;
    try {
      probe = endpoint.open();
    } catch (RedisException _) {
      scheduleCheck();
      return;
    }
    IoThread io = endpoint.io();
    Request request = Request.async(roleQuery, createDeadline(), _ -> probe.close(PROBE_ENDED));
    probe.enqueue(request);
    IoThread.Timer timeout = io.schedule(request.deadline().remainingNanos(), request::timeOut);
    var _ = probe.closed().thenRun(timeout::cancel).thenRun(() -> onProbeReply(request.reply(0)));
  }

  private void onProbeReply(@Nullable Reply reply) {
    if (reply == null || reply.isError() || isReplica(reply)) {
      scheduleCheck();
      return;
    }
    endpoint.replaceSockets();
    String message = "its server became a replica, and " + endpoint.address() + " is a primary";
    socket.close(new Failure(Reason.CONNECTION_LOST, message));
  }

  private static boolean isReplica(Reply reply) {
    return switch (reply.type()) {
      case MAP -> Collections.indexOfSubList(reply.asList(), REPLICA_FIELD) >= 0;
      case BULK_STRING -> String.valueOf(reply.asString()).lines().anyMatch("role:slave"::equals);
      default -> false;
    };
  }

  private Deadline createDeadline() {
    return Deadline.after(endpoint.settings().get(Setting.COMMAND_TIMEOUT));
  }
}
