package io.keyway.redis.toolkit.internal.lock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.spi.CallerContext;
import io.keyway.redis.spi.ExtensionContext;
import io.keyway.redis.toolkit.internal.expiry.ExpirySweeper;
import io.keyway.redis.toolkit.internal.keys.Namespace;
import io.keyway.redis.util.Backoff;
import io.keyway.redis.util.Deadline;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A lock that is held while a majority of independent servers has granted it.
 *
 * <p>An attempt has two rounds: the acquire, and a renewal that stores the fencing token. Each ends
 * as soon as a majority agrees, so a minority that hangs costs no time. An attempt that fails
 * releases on every server. Waiters poll with jitter, which also resolves split votes.
 */
public final class Redlock extends AbstractLock {
  private static final int MAX_SERVERS = 15;
  private static final long MIN_RETRY_DELAY_NANOS = MILLISECONDS.toNanos(5);
  private static final long MAX_RETRY_DELAY_NANOS = MILLISECONDS.toNanos(200);

  /** One of the factories. {@code sweeper} is that factory's. */
  public record Server(ExtensionContext context, ExpirySweeper sweeper) {}

  private final List<Server> servers;

  /** The lease time less 1% and 2 ms, for the rate and resolution of the servers' clocks. */
  private final long validityNanos;

  public Redlock(
      ExtensionContext context,
      LockWaitQueue waitQueue,
      Namespace namespace,
      String name,
      Duration leaseTime,
      List<Server> servers) {
    super(context, waitQueue, namespace, name, leaseTime);
    if (servers.size() < 3 || servers.size() > MAX_SERVERS || servers.size() % 2 == 0) {
      throw new IllegalArgumentException(
          "a Redlock needs an odd number of factories from 3 to %s, but has %s"
              .formatted(MAX_SERVERS, servers.size()));
    }
    this.servers = servers;
    this.validityNanos = MILLISECONDS.toNanos(leaseMillis - leaseMillis / 100 - 2);
  }

  /** A factory has one sweeper, which therefore identifies it. */
  @Override
  Object getLockId() {
    return List.of(key, Set.copyOf(servers.stream().map(Server::sweeper).toList()));
  }

  @Override
  @Nullable RenewingLock acquireInRedis(CallerContext caller, Deadline deadline) {
    List<Member> members = servers.stream().map(Member::new).toList();
    checkDistinctAddresses(members);
    Backoff backoff = new Backoff(MIN_RETRY_DELAY_NANOS, MAX_RETRY_DELAY_NANOS);
    try {
      while (true) {
        RenewingLock heldLock = attemptAcquire(caller, members);
        if (heldLock != null || deadline.remainingNanos() <= 0) {
          return heldLock;
        }
        NANOSECONDS.sleep(Math.min(backoff.nextJitteredDelayNanos(), deadline.remainingNanos()));
        context.checkOpen();
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new RedisException(Reason.INTERRUPTED, false, "the wait for a lock was interrupted");
    }
  }

  private static void checkDistinctAddresses(List<Member> members) {
    Set<String> addresses = new HashSet<>();
    for (Member member : members) {
      if (member.address != null && !addresses.add(member.address)) {
        throw new IllegalArgumentException(
            "a Redlock needs independent servers, but two of its factories use " + member.address);
      }
    }
  }

  private @Nullable RenewingLock attemptAcquire(CallerContext caller, List<Member> members)
      throws InterruptedException {
    MajorityGrant grant = new MajorityGrant(this, members);
    // Counted from before the first request, so that it expires here before it does on any server.
    Deadline lease = Deadline.after(validityNanos);
    long fencingToken = 0;
    try {
      fencingToken = runRounds(grant, members);
    } finally {
      if (fencingToken == 0) {
        grant.releaseAsync();
      }
    }
    return fencingToken == 0
        ? null
        : RenewingLock.start(context, caller, grant, fencingToken, lease);
  }

  /** Returns the fencing token, or 0 if other callers prevented a majority. */
  private long runRounds(MajorityGrant grant, List<Member> members) throws InterruptedException {
    List<Boolean> responsive = members.stream().map(member -> member.responsive).toList();
    List<CompletableFuture<Boolean>> answers = grant.requestGrants();
    CompletableFuture<?>[] expectedAnswers =
        IntStream.range(0, answers.size())
            .filter(responsive::get)
            .mapToObj(answers::get)
            .toArray(CompletableFuture<?>[]::new);
    if (!MajorityVote.count(answers)
        .await(CompletableFuture.allOf(expectedAnswers))
        .orElse(false)) {
      return 0;
    }
    long fencingToken = grant.chooseFencingToken();
    MajorityVote tokenVote = grant.renewOnAllServers(Duration.ofMillis(leaseMillis));
    return tokenVote.await(tokenVote.outcome).orElse(false) ? fencingToken : 0;
  }

  /** A server with the login of one acquire's caller. A failure to resolve it is a failed vote. */
  final class Member {
    private final Server server;
    private final CompletableFuture<CallerContext> caller = new CompletableFuture<>();
    private @Nullable String address;

    /** False while an acquire is unanswered, and after it has failed. */
    private volatile boolean responsive = true;

    private Member(Server server) {
      this.server = server;
      try {
        CallerContext resolvedCaller = server.context().resolveCaller();
        address = resolvedCaller.getNodeAddress(key);
        caller.complete(resolvedCaller);
      } catch (RedisException e) {
        caller.completeExceptionally(e);
      }
    }

    /** Completes with the reply of {@link LockScripts#acquire}, if the eviction policy is safe. */
    CompletableFuture<Long> acquire(LockScripts scripts) {
      responsive = false;
      return caller.thenCompose(resolvedCaller -> {
        CompletableFuture<Void> policyCheck = resolvedCaller.checkEvictionPolicyAsync(key);
        server.sweeper().recordWrite(namespace, resolvedCaller);
        return send(scripts::acquireAsync)
            .thenCompose(reply ->
                policyCheck.thenApply(_ -> {
                  responsive = true;
                  return reply;
                }));
      });
    }

    <T> CompletableFuture<T> send(Function<RedisConnection, CompletableFuture<T>> request) {
      return send(Duration.ofMillis(leaseMillis), request);
    }

    /** Sends a request whose timeout is the lower of {@code maxTimeout} and the factory's. */
    <T> CompletableFuture<T> send(
        Duration maxTimeout, Function<RedisConnection, CompletableFuture<T>> request) {
      Duration requestTimeout =
          Collections.min(List.of(maxTimeout, server.context().commandTimeout()));
      return caller.thenCompose(resolvedCaller -> {
        try (RedisConnection connection = resolvedCaller.openRenewalConnection()) {
          return request.apply(connection.withTimeout(requestTimeout));
        }
      });
    }
  }
}
