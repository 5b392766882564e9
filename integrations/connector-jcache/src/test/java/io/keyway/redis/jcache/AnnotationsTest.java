package io.keyway.redis.jcache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.spi.DefinitionException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.Caching;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CacheInvocationContext;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CacheKeyGenerator;
import javax.cache.annotation.CacheKeyInvocationContext;
import javax.cache.annotation.CacheMethodDetails;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheRemoveAll;
import javax.cache.annotation.CacheResolver;
import javax.cache.annotation.CacheResolverFactory;
import javax.cache.annotation.CacheResult;
import javax.cache.annotation.CacheValue;
import javax.cache.annotation.GeneratedCacheKey;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The annotations in Weld, without transactions. JCacheIT covers those and EJBs. */
class AnnotationsTest {
  @RegisterExtension static final RedisExtension REDIS = new RedisExtension();

  private static final AtomicInteger CALL_COUNT = new AtomicInteger();
  private static SeContainer container;
  private static Items items;

  @ApplicationScoped
  @CacheDefaults(cacheName = "items")
  static class Items {
    @CacheResult
    String find(String id) {
      return id + CALL_COUNT.incrementAndGet();
    }

    @CacheResult(exceptionCacheName = "failures", nonCachedExceptions = FileNotFoundException.class)
    <T> T compute(@CacheKey String id, Callable<T> source) throws Exception {
      return source.call();
    }

    @CacheResult
    int count(String id) {
      return 7;
    }

    @CacheResult(skipGet = true)
    String refresh(String id) {
      return "refreshed";
    }

    @CacheResult(
        cacheKeyGenerator = LowerCaseKeys.class,
        cacheResolverFactory = SuffixResolver.class)
    String findIgnoringCase(String id) {
      return id;
    }

    @CachePut
    void save(String id, @CacheValue Object value) {}

    @CachePut(cacheFor = IOException.class)
    void saveAndFail(@CacheKey String id, @CacheValue String value, Exception failure)
        throws Exception {
      throw failure;
    }

    @CacheRemove
    void delete(String id) {}

    @CacheRemove(afterInvocation = false)
    void deleteAndFail(String id) {
      throw new IllegalStateException();
    }

    @CacheRemoveAll
    void deleteAll() {}
  }

  @ApplicationScoped
  @CacheResult
  static class ClassLevel {
    int countCalls() {
      return CALL_COUNT.incrementAndGet();
    }
  }

  @ApplicationScoped
  static class MissingValue {
    @CachePut(cacheName = "items")
    void save(String id) {}
  }

  record LowerCaseKey(String id) implements GeneratedCacheKey {}

  static class LowerCaseKeys implements CacheKeyGenerator {
    @Override
    public GeneratedCacheKey generateCacheKey(
        CacheKeyInvocationContext<? extends Annotation> context) {
      return new LowerCaseKey(
          context.getKeyParameters()[0].getValue().toString().toLowerCase(Locale.ROOT));
    }
  }

  @ApplicationScoped
  static class SuffixResolver implements CacheResolverFactory, CacheResolver {
    @Override
    public CacheResolver getCacheResolver(CacheMethodDetails<? extends Annotation> details) {
      return this;
    }

    @Override
    public CacheResolver getExceptionCacheResolver(CacheMethodDetails<CacheResult> details) {
      return this;
    }

    @Override
    public <K, V> Cache<K, V> resolveCache(CacheInvocationContext<? extends Annotation> context) {
      return getManager().getCache(context.getCacheName() + "-resolved");
    }
  }

  @BeforeAll
  static void startContainer() {
    container = Beans.startContainer(Items.class, ClassLevel.class, SuffixResolver.class);
    items = container.select(Items.class).get();
  }

  @AfterAll
  static void stopContainer() {
    container.close();
  }

  @BeforeEach
  void resetCallCount() {
    CALL_COUNT.set(0);
  }

  private static CacheManager getManager() {
    return container.select(CacheManager.class).get();
  }

  private static long readTtl(String keyText) {
    return (Long) REDIS.server.call("PTTL", "keyway:cache:{jcache/default/items:" + keyText + "}");
  }

  @Test
  void theAnnotationsShareEntriesThatHaveADefaultTtl() {
    assertThat(List.of(items.find("a"), items.find("a"), items.find("b")))
        .containsExactly("a1", "a1", "b2");
    assertThat(readTtl("(\"a\")")).isBetween(1L, 600_000L);

    items.save("a", "saved");
    assertThat(items.find("a")).isEqualTo("saved");
    assertThat(readTtl("(\"a\")")).isBetween(1L, 600_000L);
    items.delete("a");
    assertThat(List.of(items.find("a"), items.find("b"))).containsExactly("a3", "b2");
    items.save("a", null);
    assertThat(items.find("a")).isEqualTo("a4");
    assertThat(List.of(items.refresh("a"), items.find("a"))).containsOnly("refreshed");
    items.deleteAll();
    assertThat(items.find("b")).isEqualTo("b5");
    assertThat(getManager()).isSameAs(Caching.getCachingProvider().getCacheManager());
    getManager().getCache("items").clear();
    assertThat(items.find("b")).isEqualTo("b6");
  }

  @Test
  void aConfiguredCacheSuppliesItsExpiryAndKeyType() {
    Cache<String, String> cache =
        getManager()
            .createCache(
                "items",
                new MutableConfiguration<String, String>()
                    .setTypes(String.class, String.class)
                    .setExpiryPolicyFactory(CreatedExpiryPolicy.factoryOf(Duration.ONE_DAY)));

    assertThat(items.find("a")).isEqualTo(cache.get("a"));
    assertThat(readTtl("\"a\"")).isGreaterThan(3_600_000);
  }

  @Test
  void concurrentCallsRunTheMethodOnce() throws Exception {
    Callable<String> find = () -> items.find("a");

    assertThat(Incrementer.runAll(Collections.nCopies(30, find))).containsOnly("a1");
  }

  @Test
  void anEvictionDuringTheMethodPreventsTheFill() throws Exception {
    items.compute(
        "a",
        () -> {
          CompletableFuture.runAsync(() -> items.delete("a")).join();
          return "stale";
        });

    assertThat(items.find("a")).isEqualTo("a1");
  }

  @Test
  void aGenericResultKeepsItsTypeAndNullOrAnotherTypeIsAMiss() throws Exception {
    assertThat(items.<Object>compute("a", () -> null)).isNull();
    items.compute("a", () -> List.of(new LowerCaseKey("x")));

    List<LowerCaseKey> cached = items.compute("a", List::of);
    assertThat(cached).containsExactly(new LowerCaseKey("x"));
    assertThat(items.count("a")).isEqualTo(7);
  }

  @Test
  void selectedExceptionsAreCached() throws Exception {
    assertThatThrownBy(() -> items.compute("a", () -> raise(new FileNotFoundException())))
        .isInstanceOf(FileNotFoundException.class);
    var failure = new IOException("cached", new IllegalStateException());
    assertThatThrownBy(() -> items.compute("a", () -> raise(failure))).isSameAs(failure);

    assertThatThrownBy(() -> items.compute("a", () -> "value"))
        .isInstanceOf(IOException.class)
        .hasMessage("cached");
    assertThat(items.<String>compute("b", () -> "value")).isEqualTo("value");
  }

  private static Object raise(Exception failure) throws Exception {
    throw failure;
  }

  @Test
  void anExceptionSkipsTheUpdateUnlessItIsSelectedOrComesLater() {
    assertThatThrownBy(() -> items.saveAndFail("a", "skipped", new IllegalStateException()))
        .isInstanceOf(IllegalStateException.class);
    assertThat(items.find("a")).isEqualTo("a1");
    assertThatThrownBy(() -> items.saveAndFail("a", "saved", new IOException()))
        .isInstanceOf(IOException.class);
    assertThat(items.find("a")).isEqualTo("saved");
    assertThatThrownBy(() -> items.deleteAndFail("a")).isInstanceOf(IllegalStateException.class);
    assertThat(items.find("a")).isEqualTo("a2");
  }

  @Test
  void aValueThatCannotBeEncodedEvictsThePreviousOne() {
    items.find("a");

    assertThatThrownBy(() -> items.save("a", new Object()))
        .hasStackTraceContaining("java.lang.Object is not Serializable");

    assertThat(items.find("a")).isEqualTo("a2");
  }

  @Test
  void aKeyGeneratorAndAResolverAreUsed() {
    Cache<Object, Object> cache =
        getManager().createCache("items-resolved", new MutableConfiguration<>());

    assertThat(List.of(items.findIgnoringCase("A"), items.findIgnoringCase("a"))).containsOnly("A");
    assertThat(cache.get(new LowerCaseKey("a"))).isEqualTo("A");
  }

  @Test
  void aClassAnnotationAppliesToItsMethods() {
    ClassLevel bean = container.select(ClassLevel.class).get();

    assertThat(List.of(bean.countCalls(), bean.countCalls())).containsOnly(1);
    assertThat(getManager().getCacheNames())
        .containsExactly(ClassLevel.class.getName() + ".countCalls()");
  }

  @Test
  void listenersReceiveTheAnnotationsChanges() throws Exception {
    Cache<Object, Object> cache = getManager().createCache("items", new MutableConfiguration<>());
    RecordingListener listener = RecordingListener.register(cache, true);

    items.find("a");
    items.save("a", "saved");
    items.delete("a");

    assertThat(listener.awaitEvent()).isEqualTo("CREATED [a] null a1");
    assertThat(listener.awaitEvent()).isEqualTo("UPDATED [a] a1 saved");
    assertThat(listener.awaitEvent()).isEqualTo("REMOVED [a] saved saved");
  }

  @Test
  void theMethodsRunInAnOutage() {
    items.find("a");
    REDIS.server.stop();
    try {
      assertThat(items.find("a")).isEqualTo("a2");
      items.save("a", "saved");
      items.delete("a");
      items.deleteAll();
      assertThatThrownBy(() -> items.compute("b", () -> raise(new IOException())))
          .isInstanceOf(IOException.class);
    } finally {
      REDIS.server.restart();
    }
  }

  @Test
  void anIncompleteAnnotationFailsTheDeployment() {
    assertThatThrownBy(() -> Beans.startContainer(MissingValue.class))
        .isInstanceOf(DefinitionException.class)
        .hasMessageContaining(
            "MissingValue.save(java.lang.String) requires exactly one @CacheValue");
  }
}
