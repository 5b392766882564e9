package io.keyway.redis.it.jcache;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.keyway.redis.it.jcache.PriceEjb.Price;
import jakarta.ejb.EJB;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.InterceptionType;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.transaction.UserTransaction;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.Caching;
import javax.cache.annotation.CacheResult;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.event.CacheEntryExpiredListener;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.Duration;

/** Runs the scenario that the path names, and responds with "passed" or the failure. */
@WebServlet("/*")
public class JCacheServlet extends HttpServlet {
  @EJB PriceEjb prices;
  @Inject GreetingBean greetings;
  @Inject CacheManager manager;
  @Inject UserTransaction transaction;
  @Inject BeanManager beans;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    try {
      switch (request.getPathInfo()) {
        case "/annotations" -> checkAnnotations();
        case "/transactions" -> checkTransactions();
        case "/provider" -> checkProvider();
        default -> throw new IllegalArgumentException(request.getPathInfo());
      }
      response.getWriter().print("passed");
    } catch (Exception | AssertionError e) {
      e.printStackTrace(response.getWriter());
    }
  }

  private void checkAnnotations() throws NoSuchMethodException {
    assertThat(greetings.greet("a")).isEqualTo(greetings.greet("a"));
    Price first = prices.find("a");
    assertThat(prices.find("a")).isEqualTo(first);
    prices.save("a", new Price(-1));
    assertThat(prices.find("a")).isEqualTo(new Price(-1));
    prices.delete("a");
    assertThat(prices.find("a").cents()).isEqualTo(first.cents() + 1);
    prices.deleteAll();
    assertThat(prices.find("a").cents()).isEqualTo(first.cents() + 2);
    for (int i = 0; i < 2; i++) {
      assertThat(catchThrowable(() -> prices.findAndFail("b")))
          .hasRootCauseMessage("call " + (first.cents() + 3));
    }
    if (beans.isInterceptorBinding(CacheResult.class)) { // Payara's extension declares it.
      var binding = PriceEjb.class.getMethod("find", String.class).getAnnotation(CacheResult.class);
      assertThat(beans.resolveInterceptors(InterceptionType.AROUND_INVOKE, binding)).isEmpty();
    }
  }

  private void checkTransactions() throws Exception {
    Cache<String, Price> cache =
        manager.createCache(
            "prices",
            new MutableConfiguration<String, Price>().setTypes(String.class, Price.class));
    Price original = prices.find("kept");
    assertThat(cache.get("kept")).isEqualTo(original);

    for (boolean commits : new boolean[] {false, true}) {
      transaction.begin();
      try {
        prices.find("loaded");
        prices.save("saved", new Price(-1));
        prices.delete("kept");
        assertThat(cache.getAll(Set.of("kept", "loaded", "saved"))).containsOnlyKeys("kept");
      } finally {
        if (commits) {
          transaction.commit();
        } else {
          transaction.rollback();
        }
      }
      assertThat(cache.getAll(Set.of("kept", "loaded", "saved")))
          .containsOnlyKeys(commits ? Set.of("loaded", "saved") : Set.of("kept"));
    }
    cache.close();
  }

  private void checkProvider() throws Exception {
    assertThat(
            Caching.getCachingProvider("io.keyway.redis.jcache.RedisCachingProvider")
                .getCacheManager())
        .isSameAs(manager);
    var expired = new CompletableFuture<Price>();
    CacheEntryExpiredListener<String, Price> listener =
        events -> expired.complete(events.iterator().next().getOldValue());
    Cache<String, Price> cache =
        manager.createCache(
            "expiring",
            new MutableConfiguration<String, Price>()
                .setStatisticsEnabled(true)
                .setExpiryPolicyFactory(
                    CreatedExpiryPolicy.factoryOf(new Duration(MILLISECONDS, 50)))
                .addCacheEntryListenerConfiguration(
                    new MutableCacheEntryListenerConfiguration<>(
                        () -> listener, null, true, false)));

    cache.invoke(
        "key",
        (entry, _) -> {
          entry.setValue(new Price(1));
          return null;
        });

    assertThat(expired.get(30, SECONDS)).isEqualTo(new Price(1));
  }
}
