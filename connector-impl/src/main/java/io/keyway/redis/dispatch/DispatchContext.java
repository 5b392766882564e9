package io.keyway.redis.dispatch;

import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.routing.CommandTable;
import io.keyway.redis.topology.Topology;
import io.keyway.redis.transport.QueueCapacity;
import io.keyway.redis.transport.Request;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.function.Consumer;

/** The services, settings and state that all dispatchers of one client share. */
public final class DispatchContext {
  public final IoThread io;
  public final CallbackExecutorProvider callbacks;
  public final Topology topology;
  public final CommandTable table;
  public final BlockingCommandDetector blockingDetector;
  public final FailedCalls failedCalls = new FailedCalls();

  /** Bounds the asynchronous cluster calls that are waiting outside any socket's queue. */
  public final QueueCapacity clusterQueue;

  // Copied from the settings, because calls read them.
  public final boolean sharing;
  public final long commandTimeoutNanos;
  public final long acquireTimeoutNanos;
  public final long resetTimeoutNanos;
  public final int maxPendingCommands;
  public final int maxPendingBytes;
  public final int maxPipelineResponseBytes;

  /**
   * Whether a MULTI..EXEC block has succeeded for this login. If an ACL denies MULTI, the commands
   * after it run immediately, so until then a block waits for MULTI's reply, on a lease or in a
   * probe.
   */
  volatile boolean multiVerified;

  /** Whether the server refused this login's BLPOP, without which a dry run needs a lease. */
  volatile boolean dryRunBarrierRefused;

  final MultiProbe multiProbe = new MultiProbe();

  private final Consumer<Request> requestEndListener;
  private volatile boolean closed;

  public DispatchContext(
      Settings settings,
      IoThread io,
      CallbackExecutorProvider callbacks,
      Topology topology,
      Consumer<Request> requestEndListener) {
    this.io = io;
    this.callbacks = callbacks;
    this.topology = topology;
    this.requestEndListener = requestEndListener;
    this.table = new CommandTable(settings.get(Setting.SHARED_COMMANDS));
    this.sharing = settings.get(Setting.SHARING);
    this.commandTimeoutNanos = Deadline.nanos(settings.get(Setting.COMMAND_TIMEOUT));
    this.blockingDetector = new BlockingCommandDetector(topology, commandTimeoutNanos);
    this.acquireTimeoutNanos = Deadline.nanos(settings.get(Setting.ACQUIRE_TIMEOUT));
    this.resetTimeoutNanos = Deadline.nanos(settings.get(Setting.RESET_TIMEOUT));
    this.maxPendingCommands = settings.get(Setting.MAX_PENDING_COMMANDS);
    this.maxPendingBytes = settings.get(Setting.MAX_PENDING_BYTES);
    this.maxPipelineResponseBytes = settings.get(Setting.MAX_PIPELINE_RESPONSE_BYTES);
    this.clusterQueue = new QueueCapacity(maxPendingCommands, maxPendingBytes, true);
  }

  /** Must be called after {@code request} has ended and before its caller sees the result. */
  public void ended(Request request) {
    requestEndListener.accept(request);
  }

  public boolean isClosed() {
    return closed;
  }

  public void checkOpen() {
    if (closed) {
      throw Failure.CLIENT_CLOSED.toException();
    }
  }

  /** Makes every dispatcher reject further requests. */
  public void close() {
    closed = true;
  }
}
