package io.keyway.redis;

/**
 * Supplies rotating credentials, such as a cloud provider's short-lived token. Pass one to {@link
 * RedisClient#create(String, CredentialsSupplier)}, or name its class in the setting {@code
 * credentialsSupplier}.
 *
 * <p>Keyway calls it before the first connect, and again when two thirds of the time to the expiry
 * have passed; without an expiry, every {@code secretsCheckInterval}. Open sockets then
 * re-authenticate.
 */
@FunctionalInterface
public interface CredentialsSupplier {
  /**
   * Returns the credentials that are valid now. This runs on a thread of Keyway's, never an I/O
   * thread, and may block. It is interrupted after {@code connectTimeout}, and when Keyway closes.
   *
   * @throws Exception if no credentials are available. Its message is logged, so it must contain no
   *     secret. Keyway retries, and meanwhile uses the last credentials until they expire.
   */
  Credentials get() throws Exception;
}
