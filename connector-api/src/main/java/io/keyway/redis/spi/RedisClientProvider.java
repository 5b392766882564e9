package io.keyway.redis.spi;

import io.keyway.redis.CredentialsSupplier;
import io.keyway.redis.RedisClient;
import java.util.Map;

/** The service behind {@link RedisClient#create(Map)}. */
public interface RedisClientProvider {
  /** Creates a client from the settings, without connecting. */
  RedisClient create(Map<?, ?> settings);

  /** Creates a client that gets its logins from the supplier, without connecting. */
  RedisClient create(Map<?, ?> settings, CredentialsSupplier credentials);
}
