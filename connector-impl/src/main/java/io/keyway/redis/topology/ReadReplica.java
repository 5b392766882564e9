package io.keyway.redis.topology;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.config.Address;
import io.keyway.redis.config.Setting;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.pool.Node;
import io.keyway.redis.transport.Endpoint;
import io.keyway.redis.transport.Role;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The replica that a Sentinel client reads from. It is chosen at random to spread load, and kept
 * while healthy so that reads stay monotonic.
 *
 * <p>It is used only while it is connected and replies to a periodic PING, which a loading replica
 * rejects. So detecting its failure does not depend on application calls. All methods except {@link
 * #getNodeIfHealthy} run on the event loop.
 */
final class ReadReplica {
  private static final Command<?> PING = Command.of("PING");
  private static final long CHECK_INTERVAL_NANOS = SECONDS.toNanos(1);

  private final Node node;
  private final Endpoint endpoint;
  private volatile boolean healthy;

  private List<Address> candidates = List.of();
  private IoThread.Timer timer = IoThread.Timer.NONE;
  private boolean checking;

  ReadReplica(Endpoint primary) {
    this.endpoint = primary.sibling(primary.address(), Role.MONITORED_REPLICA);
    this.node = new Node(endpoint);
  }

  Node node() {
    return node;
  }

  @Nullable Node getNodeIfHealthy() {
    return healthy && node.shared().isConnected() ? node : null;
  }

  void updateCandidates(List<Address> replicas) {
    boolean hadNoCandidates = candidates.isEmpty();
    candidates = replicas;
    if (!candidates.contains(endpoint.address())) {
      switchReplica();
      checkHealth();
    } else if (hadNoCandidates) {
      checkHealth();
    }
  }

  private void switchReplica() {
    healthy = false;
    List<Address> others =
        candidates.stream().filter(each -> !each.equals(endpoint.address())).toList();
    if (!others.isEmpty()) {
      endpoint.moveTo(others.get(ThreadLocalRandom.current().nextInt(others.size())));
    }
  }

  private void checkHealth() {
    if (checking || candidates.isEmpty()) {
      return;
    }
    checking = true;
    // A slow reply only diverts new reads. Switching replicas would abort a long-running read.
    scheduleAfterInterval(() -> healthy = false);
    Address address = endpoint.address();
    var _ =
        node.sendInternal(PING, Deadline.after(endpoint.settings().get(Setting.COMMAND_TIMEOUT)))
            .whenCompleteAsync(
                (reply, thrown) -> onChecked(address, reply, thrown), endpoint.io()::execute);
  }

  private void onChecked(Address address, @Nullable Reply reply, @Nullable Throwable thrown) {
    checking = false;
    if (!candidates.contains(address) || !address.equals(endpoint.address())) {
      checkHealth();
      return;
    }
    healthy = reply != null && (!reply.isError() || reply.isError("NOPERM"));
    boolean queueFull = thrown != null && Failure.of(thrown).reason() == Reason.QUEUE_FULL;
    if (!healthy && !queueFull) {
      switchReplica();
    }
    scheduleAfterInterval(this::checkHealth);
  }

  private void scheduleAfterInterval(Runnable task) {
    timer.cancel();
    timer = endpoint.io().schedule(CHECK_INTERVAL_NANOS, task);
  }

  void close() {
    updateCandidates(List.of());
    timer.cancel();
    node.close();
  }
}
