package io.keyway.redis.toolkit.internal;

import static io.keyway.redis.Polling.waitUntilAsserted;
import static io.keyway.redis.toolkit.internal.Caching.NO_LOAD;
import static io.keyway.redis.toolkit.internal.Caching.readUntilCached;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisClient;
import io.keyway.redis.fixtures.ManualPage;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.CacheOptions;
import io.keyway.redis.toolkit.NearCache;
import io.keyway.redis.toolkit.Toolkit;
import io.keyway.redis.toolkit.TypedCache;
import io.keyway.redis.toolkit.WriteBehindCache;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Runs the examples of docs/caching.md. */
class CachingManualTest {
  private final Map<String, String> database = new ConcurrentHashMap<>(Map.of("17", "Ada"));

  @Test
  void thePageShowsTheseExamples() {
    assertThat(ManualPage.readJavaBlocks("caching.md"))
        .isEqualTo(ManualPage.readExamples(CachingManualTest.class));
  }

  @Test
  void examplesWorkWithOnlyTheDocumentedAclPermissions() throws IOException {
    try (RedisServer server = RedisServer.start();
        RedisClient client =
            RedisClient.create("redis://app:pw@" + server.address() + "?protocol=resp2")) {
      createUser(server);

      evictAfterAChange(client.toolkit());
      withOptions(client.toolkit());
      useEachOperation(client.toolkit());
      readNear(client.toolkit());

      assertThat(server.call("ACL", "LOG")).isEqualTo(List.of());
    }
  }

  @Test
  void theWritersExampleReachesTheDatabase() {
    try (RedisServer server = RedisServer.start();
        RedisClient client = RedisClient.create(server.url())) {
      Cache<String> names = client.toolkit().cache("names", Codec.STRING, Duration.ofMinutes(10));
      putWithWriters(names);

      try (var behind = names.writeBehind(database::putAll)) {
        waitUntilAsserted(() -> assertThat(behind.countPendingWrites()).isZero());
      }
      assertThat(database).isEqualTo(Map.of("17", "Ada", "18", "Edsger"));
    }
  }

  private static void useEachOperation(Toolkit toolkit) {
    Cache<String> names = toolkit.cache("names", Codec.STRING, Duration.ofMinutes(10));
    names.put("17", "Ada");
    names.writeThrough(_ -> {}).put("17", "Grace");
    names.clear();
  }

  private static void createUser(RedisServer server) throws IOException {
    String page = Files.readString(Path.of("../docs/acl.md"));
    String section = page.substring(page.indexOf("## Caches")).split("\n## ", 2)[0];
    // INFO is for the handshake of RESP2, which also works without it.
    server.call("ACL", "SETUSER", "app", "on", ">pw", "~*", "+get", "+set", "+info");
    server.call("ACL", "SETUSER", "app", "resetchannels", "&__redis__:invalidate");
    Pattern.compile("[A-Z]{3,}\\b( [A-Z]+)?")
        .matcher(section.replaceAll("(?m)^\\| Write-behind.*$", ""))
        .results()
        .forEach(
            name -> server.call("ACL", "SETUSER", "app", "+" + name.group().replace(' ', '|')));
  }

  private void evictAfterAChange(Toolkit toolkit) {
    // example
    Cache<String> names = toolkit.cache("names", Codec.STRING, Duration.ofMinutes(10));

    String name = names.get("17", database::get); // null if there is no such row

    database.put("17", "Grace");
    names.evict("17");
    // end
    assertThat(name).isEqualTo("Ada");
    assertThat(names.get("17", database::get)).isEqualTo("Grace");
  }

  private static void withOptions(Toolkit toolkit) {
    // example
    CacheOptions options =
        CacheOptions.ttl(Duration.ofMinutes(10)).staleFor(Duration.ofMinutes(1)).near();
    Cache<String> prices = toolkit.cache("prices", Codec.STRING, options);
    // end
    prices.get("17", key -> "9.99");
    assertThat(readUntilCached(toolkit.nearCache(), () -> prices.get("17", NO_LOAD)))
        .isEqualTo("9.99");
  }

  private void putWithWriters(Cache<String> names) {
    // example
    TypedCache<String, String> through = names.writeThrough(database::putAll);
    through.put("17", "Ada"); // calls the writer, then caches the value

    try (WriteBehindCache<String, String> behind = names.writeBehind(database::putAll)) {
      behind.put("18", "Edsger"); // returns once the write is in Redis
    }
    // end
  }

  private static void readNear(Toolkit toolkit) {
    // example
    NearCache near = toolkit.nearCache();

    near.set("banner", "Sale!");
    String banner = near.get("banner"); // from memory, once it has been read
    // end
    assertThat(banner).isEqualTo("Sale!");
  }
}
