package io.keyway.redis.security;

import io.keyway.redis.Credentials;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of the credentials and TLS context that a socket connects with.
 *
 * @param login has no username and an empty secret if authentication is off
 */
public record Secrets(Credentials login, @Nullable Tls tls) {
  public boolean hasLogin() {
    return login.username() != null || !login.secret().isEmpty();
  }

  /** Returns whether the server may derive the user from the client certificate. */
  public boolean mayHaveCertificateUser() {
    return !hasLogin() && tls != null && tls.hasClientCertificate();
  }

  public Secrets withLoginOf(Secrets other) {
    return login.equals(other.login) ? this : new Secrets(other.login, tls);
  }

  /** Returns the rotation candidates in order: {@code latest}, only its TLS, only its login. */
  public List<Secrets> listRotationCandidates(Secrets latest) {
    return Stream.of(latest, latest.withLoginOf(this), withLoginOf(latest))
        .filter(step -> !step.equals(this))
        .distinct()
        .toList();
  }
}
