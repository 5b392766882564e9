package io.keyway.redis.stress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.Codec;
import io.keyway.redis.RedisClient;
import io.keyway.redis.RedisConnection;
import io.keyway.redis.fixtures.Certificates;
import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.fixtures.SentinelGroup;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.CacheOptions;
import io.keyway.redis.toolkit.NearCache;
import io.netty.util.ResourceLeakDetectorFactory;
import java.io.File;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Keyway and Netty in a loader of their own, as a container would have them. */
class ClassLoaderTest {
  private static final String LEAK_DETECTOR = "io.netty.customResourceLeakDetector";

  /** They outlive the client, as a container's threads do. */
  @AutoClose("shutdownNow")
  final ExecutorService callers = Executors.newFixedThreadPool(4);

  private String leakDetector;

  /** The tests' leak detector extends the outer Netty's class, which the inner one cannot use. */
  @BeforeEach
  void hideLeakDetector() {
    var _ = ResourceLeakDetectorFactory.instance();
    leakDetector = System.clearProperty(LEAK_DETECTOR);
  }

  @AfterEach
  void restoreLeakDetector() {
    if (leakDetector != null) {
      System.setProperty(LEAK_DETECTOR, leakDetector);
    }
  }

  /** Runs inside the loader under test. */
  public static final class Application implements BiConsumer<String, Executor> {
    @Override
    public void accept(String url, Executor callers) {
      RedisClient client = RedisClient.create(url);
      client.subscribe("news", message -> {});
      Runnable calls =
          () -> {
            for (int i = 0; i < 500; i++) {
              client.redis().incr("calls");
            }
            readNearUntilItHits(client);
            try (RedisConnection leased = client.lease()) {
              leased.async().incr("calls").join();
            }
          };
      // One at a time first, so that each thread gets to run the event loop itself.
      for (int i = 0; i < 4; i++) {
        CompletableFuture.runAsync(calls, callers).join();
      }
      var firstRun = CompletableFuture.runAsync(calls, callers);
      var secondRun = CompletableFuture.runAsync(calls, callers);
      CompletableFuture.allOf(firstRun, secondRun).join();
      client.closeAndWait();
    }

    private static void readNearUntilItHits(RedisClient client) {
      NearCache near = client.toolkit().nearCache();
      Cache<String> cache =
          client
              .toolkit()
              .cache("names", Codec.STRING, CacheOptions.ttl(Duration.ofHours(1)).near());
      for (long before = near.counts().hits(); near.counts().hits() < before + 100; ) {
        cache.get("key", key -> "value");
      }
    }
  }

  @Test
  void theLoaderIsCollectedAfterCloseWhileTheCallingThreadsLive() throws Exception {
    try (RedisServer server = RedisServer.start()) {
      assertCollected(runInOwnLoader(server.url()));
      assertThat(server.call("GET", "calls")).isEqualTo("3006");
    }
  }

  @Test
  void theSameHoldsWithTls() throws Exception {
    try (RedisServer server = RedisServer.builder().mutualTls().start()) {
      assertCollected(
          runInOwnLoader(
              server.url()
                  + ("?tlsCertificateAuthority=" + Certificates.authority())
                  + ("&tlsCertificateFile=" + Certificates.ecClient().certificate())
                  + ("&tlsPrivateKeyFile=" + Certificates.ecClient().encryptedKey())
                  + ("&tlsPrivateKeyPassword=" + Certificates.PASSWORD)));
    }
  }

  @Test
  void theSameHoldsWithSentinel() throws Exception {
    try (SentinelGroup group = SentinelGroup.start()) {
      assertCollected(runInOwnLoader(group.url() + "&readFrom=replica"));
    }
  }

  @Test
  void theSameHoldsWithCluster() throws Exception {
    try (RedisCluster cluster = RedisCluster.builder().withoutReplicas().start()) {
      assertCollected(runInOwnLoader(cluster.url()));
    }
  }

  private Reference<ClassLoader> runInOwnLoader(String url) throws Exception {
    List<URL> path = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      path.add(Path.of(entry).toUri().toURL());
    }
    // The pool's threads must not be born inside the loader, or they would hold it themselves.
    ((ThreadPoolExecutor) callers).prestartAllCoreThreads();
    try (URLClassLoader loader =
        new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      @SuppressWarnings("unchecked")
      var application =
          (BiConsumer<String, Executor>)
              loader.loadClass(Application.class.getName()).getConstructor().newInstance();
      application.accept(url, callers);
      return new WeakReference<>(loader);
    }
  }

  private static void assertCollected(Reference<ClassLoader> loader) {
    await()
        .atMost(Duration.ofSeconds(20))
        .until(() -> {
          System.gc();
          return loader.get() == null;
        });
  }
}
