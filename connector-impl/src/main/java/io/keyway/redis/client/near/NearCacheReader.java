package io.keyway.redis.client.near;

import static java.util.Objects.requireNonNull;

import io.keyway.redis.Command;
import io.keyway.redis.RedisException;
import io.keyway.redis.Reply;
import io.keyway.redis.config.Settings;
import io.keyway.redis.dispatch.DispatchContext;
import io.keyway.redis.dispatch.Dispatcher;
import io.keyway.redis.dispatch.ObservedCall;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.pool.Node;
import io.keyway.redis.routing.CommandRequirements;
import io.keyway.redis.routing.CommandSpec;
import io.keyway.redis.routing.CommandSpec.Trait;
import io.keyway.redis.routing.CommandTable;
import io.keyway.redis.spi.CallListener;
import io.keyway.redis.toolkit.NearCache;
import io.keyway.redis.transport.Request;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Serves cacheable reads from one client's near cache, and invalidates it after writes. */
public final class NearCacheReader {
  /** Their reply depends on nothing but their arguments and the key that is the first of those. */
  private static final Set<String> CACHEABLE_COMMANDS =
      Set.of(
          """
          GET GETRANGE STRLEN GETBIT BITCOUNT BITPOS TYPE PTTL \
          HGET HMGET HGETALL HKEYS HVALS HLEN HEXISTS HSTRLEN LINDEX LLEN LPOS LRANGE \
          SCARD SISMEMBER SMISMEMBER SMEMBERS ZCARD ZCOUNT ZLEXCOUNT ZSCORE ZMSCORE ZRANK ZREVRANK \
          ZRANGE ZRANGEBYLEX ZRANGEBYSCORE ZREVRANGE ZREVRANGEBYLEX ZREVRANGEBYSCORE \
          GEODIST GEOHASH GEOPOS GEOSEARCH\
          """
              .split(" ", -1));

  /** A replica might not have the caller's own write yet. */
  private static final CommandRequirements TO_PRIMARY =
      new CommandRequirements(EnumSet.of(Trait.WRITE), 0);

  private final DispatchContext context;
  private final Supplier<Dispatcher> dispatcherFactory;
  private final NearCacheStore store;

  public NearCacheReader(
      Settings settings, DispatchContext context, Supplier<Dispatcher> dispatcherFactory) {
    this.context = context;
    this.dispatcherFactory = dispatcherFactory;
    this.store = new NearCacheStore(settings);
  }

  public static boolean isCacheable(Command<?> command) {
    return command.name().equals("EXISTS")
        ? command.size() == 2
        : command.size() >= 2 && CACHEABLE_COMMANDS.contains(command.name());
  }

  /** Runs a command for which {@link #isCacheable} is true. */
  public <T extends @Nullable Object> T execute(
      Command<T> command, @Nullable CallListener listener) {
    IoThread.checkMayBlock("a blocking call");
    Node node = context.topology.findPrimary(command.argument(1));
    Reply reply = store.getIfPresent(command, node);
    if (reply == null) {
      reply =
          listener == null
              ? read(command, node)
              : ObservedCall.run(listener, command.toString(), 1, () -> read(command, node));
    }
    boolean becomesText = command.expectsText() && reply.type() == Reply.Type.BULK_STRING;
    return command.read(becomesText ? reply : copyOf(reply));
  }

  private Reply read(Command<?> command, @Nullable Node node) {
    Deadline deadline = Deadline.after(context.commandTimeoutNanos);
    Reply reply = node == null ? null : fetch(command, node, deadline);
    if (reply != null) {
      return reply;
    }
    Dispatcher dispatcher = dispatcherFactory.get();
    try {
      reply = dispatcher.callForReply(Request.blocking(command, deadline), TO_PRIMARY);
    } finally {
      dispatcher.close();
    }
    // Only now: after an outage one socket may probe the server, and that should be the caller's.
    Node primary = context.topology.findPrimary(command.argument(1));
    if (primary != null) {
      store.track(primary);
    }
    return reply;
  }

  private @Nullable Reply fetch(Command<?> command, Node node, Deadline deadline) {
    try {
      return store.fetch(command, node, deadline);
    } catch (RedisException e) {
      context.failedCalls.recordFailure(Failure.of(e));
      throw e;
    }
  }

  /** A codec may keep the arrays that it is given, and its caller may change them. */
  private static Reply copyOf(Reply reply) {
    return switch (reply.type()) {
      case BULK_STRING -> Reply.of(reply.type(), requireNonNull(reply.asBytes()).clone());
      case ARRAY, SET, MAP ->
          Reply.of(reply.type(), reply.asList().stream().map(NearCacheReader::copyOf).toList());
      default -> reply;
    };
  }

  /**
   * Invalidates the keys that the ended {@code commands} may have changed, without waiting for the
   * server's invalidation. A read that began earlier loses its reservation, and a later one sees
   * the write.
   */
  public void invalidateWrittenKeys(List<Command<?>> commands) {
    boolean inMulti = false;
    for (Command<?> command : commands) {
      switch (command.name()) {
        case "MULTI" -> inMulti = true;
        case "EXEC" -> {
          if (!inMulti) {
            store.requestSync();
          }
          inMulti = false;
        }
        case "SWAPDB" -> store.clear();
        case "PUBLISH" -> {}
        default -> invalidateKeysOf(command);
      }
    }
  }

  private void invalidateKeysOf(Command<?> command) {
    CommandSpec spec = CommandTable.findSpec(command);
    if (spec == null || spec.has(Trait.WRITE)) {
      List<byte[]> keys = spec == null ? List.of() : spec.keys().extractKeys(command);
      keys.forEach(store::invalidate);
      if (keys.isEmpty()) {
        store.requestSync();
      }
    }
  }

  public NearCache.Counts counts() {
    return store.counts();
  }
}
