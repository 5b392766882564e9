package io.keyway.redis.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.keyway.redis.Codec;
import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.Reply;
import io.keyway.redis.Script;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.messaging.DelayedMessages;
import io.keyway.redis.pool.Node;
import io.keyway.redis.topology.Cluster;
import io.keyway.redis.topology.Topology;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses locks, claims and delayed messages on a primary whose {@code maxmemory-policy} can evict
 * any key.
 *
 * <p>Each primary's policy is cached. While it is acceptable, it is refreshed in the background, so
 * a caller waits only for the first query, and for one that confirms a refusal.
 */
public final class EvictionPolicies {
  private static final System.Logger LOG = SafeLogger.getLogger(EvictionPolicies.class.getName());
  private static final Command<Reply> INFO = Command.of("INFO", "memory");
  private static final Command<Reply> CONFIG_GET = Command.of("CONFIG", "GET", "maxmemory-policy");
  private static final Pattern INFO_FIELD = Pattern.compile("maxmemory_policy:([\\w-]+)");
  private static final String UNKNOWN_POLICY = "unknown";
  private static final Duration MAX_AGE = Duration.ofSeconds(1);

  /** Longer, since a server logs each command that its ACL refuses. */
  private static final Duration MAX_AGE_IF_UNKNOWN = Duration.ofMinutes(1);

  /** A delayed message is an ordinary command, which only its script identifies. */
  private static final Command<?> SCHEDULE =
      DelayedMessages.to("stream").schedule("name", Duration.ZERO, Map.of("field", "value"));

  private static final byte[] SCHEDULE_HASH = requireNonNull(SCHEDULE.byScriptHash()).argument(1);
  private static final int FIRST_KEY_INDEX = 3;

  /** As {@link #SCHEDULE}, but under an allkeys-* policy it only returns the policy's name. */
  private static final Script CHECKED_SCHEDULE =
      Script.of(
          """
          local info = redis.pcall('INFO', 'memory')
          local policy = type(info) == 'string' and info:match('maxmemory_policy:(allkeys%-%w+)')
          if policy then
            return policy
          end
          """
              + Codec.STRING.decode(SCHEDULE.argument(1)));

  private final Topology topology;
  private final boolean acceptsRisk;
  private final long commandTimeoutNanos;
  private final Map<Node, NodePolicy> policiesByNode = new ConcurrentHashMap<>();

  EvictionPolicies(Settings settings, Topology topology) {
    this.topology = topology;
    this.acceptsRisk = settings.get(Setting.ACCEPT_EVICTION_RISK);
    this.commandTimeoutNanos = Deadline.nanos(settings.get(Setting.COMMAND_TIMEOUT));
  }

  /** Implements {@link io.keyway.redis.spi.CallerContext#checkEvictionPolicy}. */
  public void checkKey(String key) {
    if (!acceptsRisk) {
      checkPolicy(awaitPolicy(Codec.STRING.encode(key), commandTimeoutNanos), false);
    }
  }

  /** Implements {@link io.keyway.redis.spi.CallerContext#checkEvictionPolicyAsync}. */
  public CompletableFuture<Void> checkKeyAsync(String key) {
    return acceptsRisk
        ? completedFuture(null)
        : resolvePolicy(Codec.STRING.encode(key), commandTimeoutNanos)
            .thenAccept(policy -> checkPolicy(policy, false));
  }

  /** Returns whether the primary of {@code key} has an {@code allkeys-*} policy. It may block. */
  public boolean canEvictWithoutTtl(String key) {
    return evictsAnyKey(awaitPolicy(Codec.STRING.encode(key), commandTimeoutNanos));
  }

  /** Checks a command before a blocking call sends it. */
  void checkBeforeSending(Command<?> command, long timeoutNanos) {
    if (needsCheck(command)) {
      checkPolicy(awaitPolicy(command.argument(FIRST_KEY_INDEX), timeoutNanos), false);
    }
  }

  /** Checks a command that is sent later. An outage is left for that later call to report. */
  void checkBeforeQueueing(Command<?> command, long timeoutNanos) {
    try {
      if (!IoThread.isCurrent()) {
        checkBeforeSending(command, timeoutNanos);
      } else if (needsCheck(command)) {
        checkCachedPolicy(command, false);
      }
    } catch (RedisException e) {
      if (e.reason() == Reason.REFUSED) {
        throw e;
      }
    }
  }

  /**
   * Checks an asynchronous command, and returns the one to send. While no policy is cached, its
   * script checks the policy, since waiting for a query would let later commands overtake it.
   */
  Command<?> checkBeforeSendingAsync(Command<?> command) {
    if (!needsCheck(command) || checkCachedPolicy(command, false)) {
      return command;
    }
    var checked = Command.named("EVAL").script(CHECKED_SCHEDULE);
    IntStream.range(2, command.size()).forEach(index -> checked.arg(command.argument(index)));
    return checked.raw();
  }

  /** Checks the reply to an asynchronous command, by when a first query has been answered. */
  void checkAsyncReply(Command<?> command, Reply reply) {
    if (needsCheck(command) && !reply.isError()) {
      if (reply.type() != Reply.Type.INTEGER) {
        checkPolicy(reply.asString(), false);
      }
      checkCachedPolicy(command, true);
    }
  }

  /** Starts a query if one is due, and returns whether a cached policy was checked. */
  private boolean checkCachedPolicy(Command<?> command, boolean hasRun) {
    byte[] key = command.argument(FIRST_KEY_INDEX);
    var _ = resolvePolicy(key, commandTimeoutNanos);
    Node primary = topology.findPrimary(key);
    String policy = primary == null ? null : getNodePolicy(primary).policy;
    checkPolicy(policy, hasRun);
    return policy != null;
  }

  private boolean needsCheck(Command<?> command) {
    if (acceptsRisk || command.size() < SCHEDULE.size()) {
      return false;
    }
    Command<?> byHash = command.byScriptHash();
    return byHash != null && Arrays.equals(byHash.argument(1), SCHEDULE_HASH);
  }

  private static boolean evictsAnyKey(@Nullable String policy) {
    return policy != null && policy.startsWith("allkeys-");
  }

  private static void checkPolicy(@Nullable String policy, boolean hasRun) {
    if (evictsAnyKey(policy)) {
      throw new RedisException(
          Reason.REFUSED,
          hasRun,
          "the server's maxmemory-policy is "
              + policy
              + ", which can evict a lock, a claim or a delayed message. Use noeviction or a"
              + " volatile-* policy, or set acceptEvictionRisk=true.");
    }
  }

  private String awaitPolicy(byte[] key, long timeoutNanos) {
    CompletableFuture<String> policy = resolvePolicy(key, timeoutNanos);
    if (!policy.isDone()) {
      IoThread.checkMayBlock("a blocking call");
    }
    try {
      return policy.get(); // Each query has a deadline.
    } catch (ExecutionException e) {
      throw Failure.of(requireNonNull(e.getCause())).withMayHaveRun(false).toException();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new RedisException(
          Reason.INTERRUPTED, false, "the query of the maxmemory-policy was interrupted");
    }
  }

  private CompletableFuture<String> resolvePolicy(byte[] key, long timeoutNanos) {
    Node primary = topology.findPrimary(key);
    if (primary != null) {
      return getNodePolicy(primary).resolve(timeoutNanos);
    }
    return topology instanceof Cluster cluster
        ? cluster
            .refresh()
            .thenApply(_ -> topology.findPrimary(key))
            .thenCompose(node ->
                node == null
                    ? completedFuture(UNKNOWN_POLICY)
                    : getNodePolicy(node).resolve(timeoutNanos))
        : completedFuture(UNKNOWN_POLICY);
  }

  private NodePolicy getNodePolicy(Node node) {
    NodePolicy cached = policiesByNode.get(node);
    if (cached != null) {
      return cached;
    }
    policiesByNode.keySet().retainAll(topology.nodes());
    return policiesByNode.computeIfAbsent(node, NodePolicy::new);
  }

  /** One primary's cached policy. Concurrent callers share a query. */
  private static final class NodePolicy {
    private final Node node;
    private volatile @Nullable String policy;
    private volatile Deadline validity = Deadline.after(0);

    /** Guarded by this. */
    private CompletableFuture<String> latestQuery = completedFuture(UNKNOWN_POLICY);

    NodePolicy(Node node) {
      this.node = node;
    }

    CompletableFuture<String> resolve(long timeoutNanos) {
      String cached = policy;
      if (cached == null || evictsAnyKey(cached)) {
        return startQuery(timeoutNanos);
      }
      if (validity.remainingNanos() <= 0) {
        var _ = startQuery(timeoutNanos);
      }
      return completedFuture(cached);
    }

    private synchronized CompletableFuture<String> startQuery(long timeoutNanos) {
      if (latestQuery.isDone()) {
        validity = Deadline.after(MAX_AGE);
        Deadline deadline = Deadline.after(timeoutNanos);
        latestQuery =
            node.sendInternal(INFO, deadline)
                .thenCompose(info -> {
                  Matcher field = INFO_FIELD.matcher(info.isError() ? "" : "" + info.asString());
                  return field.find()
                      ? completedFuture(field.group(1))
                      : node.sendInternal(CONFIG_GET, deadline).thenApply(NodePolicy::parseConfig);
                })
                .thenApply(this::storePolicy);
      }
      return latestQuery;
    }

    private static String parseConfig(Reply config) {
      return config.isError()
          ? UNKNOWN_POLICY
          : config.asMap().values().stream().map(Reply::asString).findAny().orElse(UNKNOWN_POLICY);
    }

    private String storePolicy(String queriedPolicy) {
      if (queriedPolicy.equals(UNKNOWN_POLICY)) {
        validity = Deadline.after(MAX_AGE_IF_UNKNOWN);
        if (!queriedPolicy.equals(policy)) {
          LOG.log(
              Level.WARNING,
              node.endpoint().address()
                  + " does not report its maxmemory-policy. Locks, claims and delayed messages are"
                  + " safe only if it is noeviction or volatile-*.");
        }
      }
      policy = queriedPolicy;
      return queriedPolicy;
    }
  }
}
