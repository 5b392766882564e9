package io.keyway.redis.jcache;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.jcache.internal.RedisCache;
import io.keyway.redis.jcache.internal.RedisCacheEntry;
import io.keyway.redis.jcache.internal.RedisCacheManager;
import java.io.File;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import javax.cache.Caching;
import manager.CacheNameOnEachMethodBlogManagerImpl;
import manager.ClassLevelCacheConfigBlogManagerImpl;
import manager.UsingDefaultCacheNameBlogManagerImpl;
import org.jsr107.tck.CachingTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.runner.JUnitCore;
import org.junit.runner.Result;
import org.junit.runner.notification.Failure;

/** Runs every test class of the JCache TCK, which uses JUnit 4. */
@Tag("crashes")
class TckTest {
  private static final int MIN_TEST_COUNT = 450;

  @Test
  void passesOnOneServer() throws Exception {
    try (RedisServer server = RedisServer.start()) {
      assertTckPasses(server.url());
    }
  }

  @Test
  void passesOnACluster() throws Exception {
    try (RedisCluster cluster = RedisCluster.builder().withoutReplicas().start()) {
      assertTckPasses(cluster.url());
    }
  }

  private static void assertTckPasses(String url) throws Exception {
    Properties originalProperties = (Properties) System.getProperties().clone();
    System.setProperty("redis.url", url);
    System.setProperty("org.jsr107.tck.support.server.address", "127.0.0.1");
    System.setProperty("javax.cache.CacheManager", RedisCacheManager.class.getName());
    System.setProperty("javax.cache.Cache", RedisCache.class.getName());
    System.setProperty("javax.cache.Cache.Entry", RedisCacheEntry.class.getName());
    List<String> exclusions = new ArrayList<>();
    Handler handler = createExclusionHandler(exclusions);
    Logger.getLogger("").addHandler(handler);
    try (var _ =
        Beans.startContainer(
            CacheNameOnEachMethodBlogManagerImpl.class,
            ClassLevelCacheConfigBlogManagerImpl.class,
            UsingDefaultCacheNameBlogManagerImpl.class)) {
      Result result = JUnitCore.runClasses(findTestClasses());

      assertThat(result.getFailures().stream().map(TckTest::describeFailure)).isEmpty();
      // The TCK itself skips store-by-reference, an optional feature that needs a local heap.
      assertThat(exclusions)
          .filteredOn(message -> !message.contains("StoreByReference"))
          .singleElement()
          .asString()
          .contains("dummyTest");
      assertThat(result.getRunCount()).isGreaterThan(MIN_TEST_COUNT);
    } finally {
      Logger.getLogger("").removeHandler(handler);
      Caching.getCachingProvider().close();
      System.setProperties(originalProperties);
    }
  }

  /** The TCK reports a test that it skips as passed, and only logs the exclusion. */
  private static Handler createExclusionHandler(List<String> exclusions) {
    return new StreamHandler() {
      @Override
      public synchronized void publish(LogRecord entry) {
        if (String.valueOf(entry.getMessage()).contains("EXCLUDING TEST")) {
          exclusions.add(entry.getMessage());
        }
      }
    };
  }

  private static String describeFailure(Failure failure) {
    return failure.getTestHeader()
        + ": "
        + failure.getTrimmedTrace().lines().limit(5).collect(joining("\n"));
  }

  private static Class<?>[] findTestClasses() throws Exception {
    var location = CachingTest.class.getProtectionDomain().getCodeSource().getLocation();
    List<Class<?>> classes = new ArrayList<>();
    try (var jar = new JarFile(new File(location.toURI()))) {
      for (JarEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().endsWith("Test.class")) {
          Class<?> type = Class.forName(entry.getName().replace(".class", "").replace('/', '.'));
          if (!Modifier.isAbstract(type.getModifiers())
              && !type.getSimpleName().startsWith("Abstract")) {
            classes.add(type);
          }
        }
      }
    }
    return classes.toArray(Class<?>[]::new);
  }
}
