package io.keyway.redis;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A username and secret, as returned by a {@link CredentialsSupplier}.
 *
 * @param username the ACL user, or null for the one in the settings
 * @param secret the password or token
 * @param expiresAt when the server stops accepting it, or null if that is not known
 */
public record Credentials(@Nullable String username, String secret, @Nullable Instant expiresAt) {
  /** Checks that {@code secret} is not null. */
  public Credentials {
    requireNonNull(secret, "secret");
  }

  /** Creates credentials with no known expiry. */
  public Credentials(@Nullable String username, String secret) {
    this(username, secret, null);
  }

  /** Omits the secret. */
  @Override
  public String toString() {
    return "Credentials[username=" + username + ", expiresAt=" + expiresAt + "]";
  }
}
