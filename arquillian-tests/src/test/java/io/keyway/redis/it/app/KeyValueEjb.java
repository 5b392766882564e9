package io.keyway.redis.it.app;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisConnectionFactory;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;

/** An EJB that borrows connections, each time inside a container's transaction. */
@Stateless
public class KeyValueEjb {
  @Inject RedisConnectionFactory redis;

  public void write(String key, String text) {
    try (RedisConnection connection = redis.getConnection()) {
      connection.set(key, text);
    }
  }

  public String read(String key) {
    try (RedisConnection connection = redis.getConnection()) {
      return connection.get(key);
    }
  }

  /** Returns a connection that outlives the transaction it was borrowed in. */
  public RedisConnection borrow() {
    return redis.getConnection();
  }
}
