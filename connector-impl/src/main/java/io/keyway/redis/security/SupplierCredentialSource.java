package io.keyway.redis.security;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.keyway.redis.Credentials;
import io.keyway.redis.CredentialsSupplier;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import io.keyway.redis.config.SupplierSetting;
import io.keyway.redis.util.Deadline;
import java.lang.reflect.InvocationTargetException;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Calls the user's {@link CredentialsSupplier}, and says when to do so again. */
final class SupplierCredentialSource implements RefreshingValue.Source<Credentials> {
  /** A supplier with a cache of its own may give the same token until shortly before its end. */
  private static final long MIN_REFRESH_DELAY_NANOS = MILLISECONDS.toNanos(250);

  private static final long MAX_RETRY_DELAY_NANOS = SECONDS.toNanos(30);

  private final SupplierSetting setting;
  private final @Nullable String username;
  private final long checkIntervalNanos;
  private volatile @Nullable CredentialsSupplier supplier;

  SupplierCredentialSource(Settings settings) {
    this.setting = settings.get(Setting.CREDENTIALS_SUPPLIER);
    this.username = settings.find(Setting.USERNAME).orElse(null);
    this.checkIntervalNanos = Deadline.nanos(settings.get(Setting.SECRETS_CHECK_INTERVAL));
  }

  @Override
  public Credentials read(@Nullable Credentials last) {
    Credentials supplied = callSupplier();
    if (supplied == null || supplied.secret().isEmpty()) {
      throw newFailure("gave no secret");
    }
    if (hasExpired(supplied)) {
      throw newFailure(
          "gave credentials that expired at " + supplied.expiresAt() + ". Check the clock.");
    }
    return supplied.username() != null
        ? supplied
        : new Credentials(username, supplied.secret(), supplied.expiresAt());
  }

  private @Nullable Credentials callSupplier() {
    try {
      CredentialsSupplier instance = supplier != null ? supplier : setting.create();
      supplier = instance;
      return instance.get();
    } catch (Throwable e) { // A jar that lacks a library throws an Error.
      throw newFailure("failed: " + (e instanceof InvocationTargetException ? e.getCause() : e));
    }
  }

  private RedisException newFailure(String detail) {
    return new RedisException(Reason.AUTHENTICATION, false, this + " " + detail);
  }

  @Override
  public boolean hasExpired(Credentials login) {
    return remainingNanos(login) <= 0;
  }

  @Override
  public long refreshDelayNanos(@Nullable Credentials login, boolean failed) {
    if (login != null && login.expiresAt() == null) {
      return checkIntervalNanos;
    }
    long remainingNanos = login == null ? 0 : remainingNanos(login);
    long delayNanos =
        failed ? Math.min(remainingNanos / 10, MAX_RETRY_DELAY_NANOS) : remainingNanos / 3 * 2;
    return Math.max(delayNanos, MIN_REFRESH_DELAY_NANOS);
  }

  private static long remainingNanos(Credentials login) {
    Instant end = login.expiresAt();
    return end == null
        ? Deadline.FOREVER
        : NANOSECONDS.convert(Duration.between(Instant.now(), end));
  }

  @Override
  public String toString() {
    return "credentialsSupplier " + setting;
  }
}
