package io.keyway.redis.toolkit.internal.lock;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.util.Interrupts;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One attempt to acquire a {@link Redlock}, and its state on each server if that succeeds. Every
 * request goes to all servers in parallel.
 */
final class MajorityGrant implements LockGrant {
  private final Redlock lock;
  private final LockScripts scripts;
  private final List<ServerGrant> serverGrants;
  private final AtomicLong highestToken = new AtomicLong();
  private volatile long fencingToken;

  MajorityGrant(Redlock lock, List<Redlock.Member> members) {
    this.lock = lock;
    this.scripts = new LockScripts(lock.key, lock.leaseMillis);
    this.serverGrants = members.stream().map(ServerGrant::new).toList();
  }

  /** Returns each server's answer: whether it granted the lock. */
  List<CompletableFuture<Boolean>> requestGrants() {
    return serverGrants.stream().map(ServerGrant::acquire).toList();
  }

  /**
   * Chooses the highest token granted so far. The next renewal stores it on a majority, which
   * intersects the next holder's majority, so that holder gets a higher one.
   */
  long chooseFencingToken() {
    fencingToken = highestToken.get();
    return fencingToken;
  }

  @Override
  public Object getLockId() {
    return lock.getLockId();
  }

  @Override
  public CompletableFuture<Boolean> renew(Duration timeout) {
    return renewOnAllServers(timeout).outcome;
  }

  /**
   * Once a majority has confirmed the lock, it is also requested from the servers that do not have
   * it, so that it survives the failure of any minority.
   */
  MajorityVote renewOnAllServers(Duration timeout) {
    List<CompletableFuture<Boolean>> answers =
        serverGrants.stream().map(grant -> grant.renew(timeout)).toList();
    MajorityVote vote = MajorityVote.count(answers);
    for (int i = 0; i < answers.size(); i++) {
      ServerGrant grant = serverGrants.get(i);
      var _ =
          answers
              .get(i)
              .thenAcceptBoth(
                  vote.outcome,
                  (ownedOnServer, ownedOnMajority) -> {
                    if (ownedOnMajority && !ownedOnServer) {
                      var _ = grant.acquire();
                    }
                  });
    }
    return vote;
  }

  /** It keeps no connection open between requests. */
  @Override
  public void stopRenewal() {}

  /** Returns true unless a majority no longer had the lock. */
  @Override
  public boolean release() {
    MajorityVote vote = releaseOnAllServers();
    lock.context.checkBlockingAllowed("releasing a lock");
    return Interrupts.callWithInterruptCleared(() -> {
      try {
        return vote.await(vote.outcome).orElse(true);
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
        throw new RedisException(
            Reason.INTERRUPTED, true, "the release of " + scripts + " was interrupted");
      }
    });
  }

  @Override
  public void releaseAsync() {
    releaseOnAllServers();
  }

  private MajorityVote releaseOnAllServers() {
    return MajorityVote.count(serverGrants.stream().map(ServerGrant::release).toList());
  }

  @Override
  public String toString() {
    return scripts.toString();
  }

  /** The requests to one server. */
  private final class ServerGrant {
    private final Redlock.Member member;

    // Guarded by this.
    private CompletableFuture<?> acquiresEnded = completedFuture(null);
    private boolean released;

    ServerGrant(Redlock.Member member) {
      this.member = member;
    }

    CompletableFuture<Boolean> acquire() {
      CompletableFuture<Void> ended = new CompletableFuture<>();
      synchronized (this) {
        if (released) {
          return completedFuture(false);
        }
        acquiresEnded = CompletableFuture.allOf(acquiresEnded, ended);
      }
      CompletableFuture<Long> token = member.acquire(scripts);
      var _ = token.whenComplete((_, _) -> ended.complete(null));
      return token.thenApply(reply -> {
        highestToken.accumulateAndGet(reply, Math::max);
        return reply > 0;
      });
    }

    CompletableFuture<Boolean> renew(Duration timeout) {
      return member.send(timeout, connection -> scripts.renewWithToken(connection, fencingToken));
    }

    /** Follows the acquires, since one that is repeated after NOSCRIPT could be overtaken. */
    CompletableFuture<Boolean> release() {
      CompletableFuture<?> predecessor;
      synchronized (this) {
        released = true;
        predecessor = acquiresEnded;
      }
      return predecessor.thenCompose(_ -> member.send(scripts::releaseAsync));
    }
  }
}
