package io.keyway.redis.jcache;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.fixtures.ManualPage;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.io.Serializable;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheResult;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs the examples of docs/jcache.md. */
class JCacheManualTest {
  @RegisterExtension static final RedisExtension REDIS = new RedisExtension();

  record Product(String id, String name) implements Serializable {}

  @ApplicationScoped
  static class ProductTable {
    private Product row = new Product("1", "initial");

    Product find(String id) {
      return row;
    }

    void rename(String id, String name) {
      row = new Product(id, name);
    }
  }

  // example
  @ApplicationScoped
  @CacheDefaults(cacheName = "products")
  public static class Catalog {
    @Inject ProductTable table;

    @CacheResult
    public Product find(String id) {
      return table.find(id);
    }

    @CacheRemove
    public void rename(@CacheKey String id, String name) {
      table.rename(id, name);
    }
  }

  // end

  @Test
  void thePageShowsTheseExamples() {
    assertThat(ManualPage.readJavaBlocks("jcache.md"))
        .isEqualTo(ManualPage.readExamples(JCacheManualTest.class));
  }

  @Test
  void theExamplesRun() {
    try (var container = Beans.startContainer(Catalog.class, ProductTable.class)) {
      Catalog catalog = container.select(Catalog.class).get();
      catalog.find("1");
      container.select(ProductTable.class).get().rename("1", "unseen");
      assertThat(catalog.find("1").name()).isEqualTo("initial");
      catalog.rename("1", "renamed");
      assertThat(catalog.find("1").name()).isEqualTo("renamed");

      CacheManager manager = container.select(CacheManager.class).get();
      // example
      Cache<String, Long> visits =
          manager.createCache(
              "visits",
              new MutableConfiguration<String, Long>()
                  .setExpiryPolicyFactory(CreatedExpiryPolicy.factoryOf(Duration.ONE_DAY)));

      visits.invoke(
          "home",
          (entry, _) -> {
            entry.setValue(entry.exists() ? entry.getValue() + 1 : 1);
            return null;
          });
      // end
      assertThat(visits.get("home")).isEqualTo(1);
    }
  }
}
