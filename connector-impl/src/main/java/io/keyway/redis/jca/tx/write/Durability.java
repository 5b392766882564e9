package io.keyway.redis.jca.tx.write;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.commands.WaitAofResult;
import io.keyway.redis.config.Setting;
import io.keyway.redis.config.Settings;
import java.time.Duration;

/** The replica and AOF acknowledgements that an XA prepare or commit requires. */
public record Durability(int replicas, boolean fsync, Duration timeout) {
  public static Durability of(Settings settings) {
    return new Durability(
        settings.get(Setting.XA_REPLICAS),
        settings.get(Setting.XA_FSYNC),
        settings.get(Setting.COMMAND_TIMEOUT));
  }

  public boolean isRequired() {
    return fsync || replicas > 0;
  }

  /**
   * Waits for the acknowledgement of the writes on the connection's lease. If this throws, they
   * have still run on the primary.
   */
  public void await(RedisConnection connection) {
    try {
      if (isRequired() && !isConfirmed(connection)) {

        throw new RedisException(
            Reason.TIMEOUT,
            true,
            "not confirmed within commandTimeout (xaReplicas=%s, xaFsync=%s)"
                .formatted(replicas, fsync));
      }
    } catch (RedisException e) {
      throw new RedisException(e.reason(), true, "written, but " + e.getMessage(), e);
    }
  }

  private boolean isConfirmed(RedisConnection connection) {
    if (!fsync) {
      return connection.waitForReplicas(replicas, timeout) >= replicas;
    }
    WaitAofResult done = connection.waitaof(true, replicas, timeout);
    return done.local() && done.replicas() >= replicas;
  }
}
