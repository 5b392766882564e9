package io.keyway.redis.jca.outbound;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyway.redis.RedisConnection;
import io.keyway.redis.RedisException;
import io.keyway.redis.client.Client;
import io.keyway.redis.client.ClientConnection;
import io.keyway.redis.config.Setting;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ManagedConnectionMetaData;
import java.util.Optional;

/** Describes the server. The product and its version come from INFO, on each call. */
record ServerMetaData(Client client) implements ManagedConnectionMetaData {
  @Override
  public String getEISProductName() throws ResourceException {
    return findField(fetchServerInfo(), "valkey_version").isPresent() ? "Valkey" : "Redis";
  }

  @Override
  public String getEISProductVersion() throws ResourceException {
    String info = fetchServerInfo();
    return findField(info, "valkey_version")
        .or(() -> findField(info, "redis_version"))
        .orElse("unknown");
  }

  /** Returns 0, for no limit: managed connections take no socket. */
  @Override
  public int getMaxConnections() {
    return 0;
  }

  @Override
  public String getUserName() {
    return client.settings().find(Setting.USERNAME).orElse("default");
  }

  private String fetchServerInfo() throws ResourceException {
    try (RedisConnection connection = new ClientConnection(client)) {
      // Not strict: INFO has paths in any encoding.
      byte[] info = connection.execute("INFO", "server").asBytes();
      return info == null ? "" : new String(info, UTF_8);
    } catch (RedisException e) {
      throw ExceptionTranslator.toResourceException(e);
    }
  }

  private static Optional<String> findField(String info, String name) {
    return info.lines()
        .filter(line -> line.startsWith(name + ":"))
        .map(line -> line.substring(name.length() + 1))
        .findFirst();
  }
}
