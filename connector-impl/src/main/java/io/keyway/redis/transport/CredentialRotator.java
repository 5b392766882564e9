package io.keyway.redis.transport;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.config.Setting;
import io.keyway.redis.eventloop.IoThread;
import io.keyway.redis.security.SecretSources;
import io.keyway.redis.security.Secrets;
import io.keyway.redis.util.Deadline;
import io.keyway.redis.util.Failure;
import io.keyway.redis.util.SafeLogger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Selects the secrets for one server's sockets. New secrets are validated on a socket that carries
 * no calls, and used only after the server accepts them. So a password that the server does not
 * have yet, or a new certificate with the old key, only causes a warning.
 *
 * <p>It checks for new secrets before each connect, since the old ones may have been revoked, and
 * on a timer while sockets exist. All methods run on the loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A source logs its own failures.
final class CredentialRotator {
  private static final System.Logger LOG = SafeLogger.getLogger(CredentialRotator.class.getName());
  private static final long MIN_CHECK_DELAY_NANOS = MILLISECONDS.toNanos(50);
  private static final Failure TRIAL_FINISHED =
      new Failure(Reason.CLOSED, "it only validated new secrets");

  private final Endpoint endpoint;
  private final IoThread io;
  private final SecretSources sources;
  private final long checkIntervalNanos;
  private final long connectTimeoutNanos;

  /** The secrets that this server last accepted. Any I/O thread may read it. */
  private volatile @Nullable Secrets accepted;

  private @Nullable Trial trial;
  private @Nullable Secrets lastLoggedRejection;
  private IoThread.Timer timer = IoThread.Timer.NONE;

  private record Trial(Secrets latest, CompletableFuture<Secrets> result) {}

  CredentialRotator(Endpoint endpoint, SecretSources sources) {
    this.endpoint = endpoint;
    this.io = endpoint.io();
    this.sources = sources;
    this.checkIntervalNanos =
        Deadline.nanos(endpoint.settings().get(Setting.SECRETS_CHECK_INTERVAL));
    this.connectTimeoutNanos = Deadline.nanos(endpoint.settings().get(Setting.CONNECT_TIMEOUT));
  }

  SecretSources sources() {
    return sources;
  }

  /** Returns the secrets for a socket that is about to connect. */
  CompletableFuture<Secrets> selectSecrets() {
    if (!sources.canChange()) {
      return sources.latest();
    }
    return sources
        .latest()
        .thenCompose(this::validateSecrets)
        .whenComplete((chosen, none) -> scheduleCheck());
  }

  /** Returns the last accepted secrets, or {@code socketSecrets} if there are none. */
  Secrets getAcceptedOrDefault(Secrets socketSecrets) {
    return Objects.requireNonNullElse(accepted, socketSecrets);
  }

  /** Called on any I/O thread after a handshake with {@code secrets} succeeds. */
  void onAccepted(Secrets secrets) {
    if (accepted == null && sources.canChange()) {
      io.execute(() -> {
        if (accepted == null) {
          adopt(secrets);
        }
      });
    }
  }

  /** Called on any thread after the server rejects a login. */
  void onRejected() {
    io.execute(sources.login()::invalidate);
  }

  private void scheduleCheck() {
    stop();
    if (!endpoint.sockets().isEmpty()) {
      long refreshDelayNanos = Math.max(sources.login().nanosUntilRefresh(), MIN_CHECK_DELAY_NANOS);
      timer = io.schedule(Math.min(checkIntervalNanos, refreshDelayNanos), this::selectSecrets);
    }
  }

  void stop() {
    timer.cancel();
  }

  private CompletableFuture<Secrets> validateSecrets(Secrets latest) {
    Secrets known = accepted != null ? accepted : sources.acceptedOr(latest);
    if (known.equals(latest)) {
      return completedFuture(known);
    }
    Trial running = trial;
    if (running == null || running.result().isDone()) {
      running =
          new Trial(latest, tryCandidates(known.listRotationCandidates(latest), known, latest));
      trial = running;
    }
    CompletableFuture<Secrets> verdict =
        running.latest().equals(latest)
            ? running.result()
            : running
                .result()
                .thenCompose(outdated -> sources.latest())
                .thenCompose(this::validateSecrets);
    // A trial that hangs must leave the caller time to connect with what is known to work.
    return io.withTimeoutFallback(
        connectTimeoutNanos / 2, verdict, () -> getAcceptedOrDefault(known));
  }

  private CompletableFuture<Secrets> tryCandidates(
      List<Secrets> candidates, Secrets known, Secrets latest) {
    if (candidates.isEmpty()) {
      return completedFuture(known);
    }
    Secrets candidate = candidates.get(0);
    RedisSocket socket = endpoint.openTrial(candidate);
    socket.ready().thenRun(() -> socket.close(TRIAL_FINISHED));
    return socket
        .closed()
        .thenCompose(cause -> {
          if (socket.ready().isDone()) {
            logRotation(known, candidate);
            adopt(candidate);
            return completedFuture(candidate);
          }
          logRejectedCredentials(known, latest, cause);
          return tryCandidates(candidates.subList(1, candidates.size()), known, latest);
        });
  }

  private void adopt(Secrets working) {
    accepted = working;
    sources.accept(working);
    endpoint.sockets().forEach(socket -> socket.secrets().scheduleUpdate());
  }

  private void logRotation(Secrets known, Secrets working) {
    boolean routine = working.login().expiresAt() != null && working.tls() == known.tls();

    LOG.log(
        routine ? Level.DEBUG : Level.INFO,
        "Keyway now uses the new %s with %s"
            .formatted(describeDifference(known, working), endpoint.address()));
  }

  private void logRejectedCredentials(Secrets known, Secrets latest, Failure cause) {
    if (cause.reason() != Reason.CLOSED && !latest.equals(lastLoggedRejection)) {
      lastLoggedRejection = latest;

      LOG.log(
          Level.WARNING,
          "Keyway cannot use the new %s yet. It keeps what worked, and tries again: %s"
              .formatted(describeDifference(known, latest), cause.message()));
    }
  }

  private static String describeDifference(Secrets one, Secrets other) {
    if (one.tls() == other.tls()) {
      return "login";
    }
    return one.login().equals(other.login()) ? "TLS files" : "login and TLS files";
  }
}
