package io.keyway.redis.transport;

import io.keyway.redis.Credentials;
import io.keyway.redis.config.Protocol;
import io.keyway.redis.config.Setting;
import io.keyway.redis.security.Secrets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One socket's secrets, kept in sync with {@link CredentialRotator} on the socket's loop. */
final class SocketSecrets {
  private final RedisSocket socket;
  private final Endpoint endpoint;
  private final Reauthenticator reauthenticator;
  private final boolean trial;
  private @Nullable Secrets current;
  private boolean inHandshake = true;
  private boolean connectedAsDefaultUser;

  /** With {@code trialSecrets}, the socket only tests whether the server accepts them. */
  SocketSecrets(
      RedisSocket socket,
      Endpoint endpoint,
      Reauthenticator reauthenticator,
      @Nullable Secrets trialSecrets) {
    this.socket = socket;
    this.endpoint = endpoint;
    this.reauthenticator = reauthenticator;
    this.trial = trialSecrets != null;
    this.current = trialSecrets;
  }

  boolean isTrial() {
    return trial;
  }

  void use(Secrets chosen) {
    current = chosen;
  }

  Secrets current() {
    return Objects.requireNonNull(current);
  }

  /** Records that the server did not map the client certificate to a user. */
  void markDefaultUser() {
    connectedAsDefaultUser = true;
  }

  /**
   * Returns whether RESET and the handshake restore the user of a new socket. RESET switches to the
   * default user, and no command restores a login by client certificate.
   */
  boolean canRestoreUser() {
    return connectedAsDefaultUser || !withLatestLogin().mayHaveCertificateUser();
  }

  private Secrets withLatestLogin() {
    return current().withLoginOf(endpoint.rotator().getAcceptedOrDefault(current()));
  }

  /** Takes the latest login for the handshake that follows a RESET. */
  void beforeReset() {
    current = withLatestLogin();
    inHandshake = true;
    reauthenticator.resetState();
  }

  /** Called after a successful handshake. The secrets may have changed since it began. */
  void onHandshakeSuccess() {
    inHandshake = false;
    reauthenticator.resetState();
    applyAcceptedSecrets();
  }

  /** Called on any thread after the server accepts new secrets. */
  void scheduleUpdate() {
    socket.io().execute(this::applyAcceptedSecrets);
  }

  private void applyAcceptedSecrets() {
    if (inHandshake || trial || socket.isClosed()) {
      return;
    }
    Secrets previous = current();
    Secrets next = endpoint.rotator().getAcceptedOrDefault(previous);
    if (next.tls() != previous.tls()) {
      socket.replaceUnlessSubscribed();
    }
    if (!next.login().equals(previous.login())) {
      current = previous.withLoginOf(next);
      changeLogin(previous.login(), next.login());
    }
  }

  private void changeLogin(Credentials old, Credentials next) {
    if (!socket.handler().isSubscribed()
        || endpoint.settings().get(Setting.PROTOCOL) == Protocol.RESP3) {
      reauthenticator.switchTo(next);
    } else if (old.expiresAt() != null || !Objects.equals(old.username(), next.username())) {
      // A mere change of password logs nobody out, and is not worth a gap in the messages.
      socket.closeAsLost("it needs a new login, which RESP2 does not allow while subscribed", null);
    }
  }
}
