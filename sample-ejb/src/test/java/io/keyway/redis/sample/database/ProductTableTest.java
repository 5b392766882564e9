package io.keyway.redis.sample.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.sample.recipes.BatchedCounters.Batch;
import io.keyway.redis.sample.recipes.ConcurrentCallers;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Persistence;
import jakarta.persistence.PersistenceException;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The shop's JPA on H2, with each transaction begun and ended as a container would. */
@Timeout(120)
class ProductTableTest {
  private static EntityManagerFactory database;

  private final String product = UUID.randomUUID().toString();

  @BeforeAll
  static void createTheSchema() {
    database =
        Persistence.createEntityManagerFactory(
            "shop",
            Map.of(
                "jakarta.persistence.jdbc.url", "jdbc:h2:mem:shop;LOCK_TIMEOUT=60000",
                "eclipselink.logging.level", "OFF"));
  }

  @AfterAll
  static void close() {
    database.close();
  }

  @BeforeEach
  void insertTheProduct() {
    commit(table -> table.insertIfAbsent(product, "old"));
  }

  @Test
  void aChangedDescriptionOutlastsTheNextStart() {
    commit(table -> assertThat(table.describe(product, "new")).isTrue());
    commit(table -> table.insertIfAbsent(product, "old"));

    commit(table -> {
      assertThat(table.find(product)).isEqualTo(new ProductDetails(product, "new"));
      assertThat(table.ids()).containsOnlyOnce(product);
      assertThat(table.find("anvil")).isNull();
      assertThat(table.describe("anvil", "new")).isFalse();
    });
  }

  @Test
  void aBatchThatRolledBackIsAddedByTheNextAttemptAndThenNeverAgain() {
    Batch batch = batchOf(5);
    Consumer<ProductTable> add = table -> table.addViewsOnce(batch);
    Consumer<ProductTable> crash =
        table -> {
          throw new IllegalStateException("crash");
        };

    assertThatThrownBy(() -> commit(add.andThen(crash))).hasMessage("crash");
    assertViews(0);
    commit(add);
    commit(table -> table.addViewsOnce(batchOf(2)));
    commit(add);

    assertViews(7);
  }

  @Test
  void serversThatAddTheSameBatchAtOnceAddItOnce() {
    for (int round = 1; round <= 5; round++) {
      Batch batch = batchOf(1);

      assertThat(ConcurrentCallers.of(8, server -> tryToAdd(batch))).contains(true);

      assertViews(round);
    }
  }

  private static boolean tryToAdd(Batch batch) {
    try {
      commit(table -> table.addViewsOnce(batch));
      return true;
    } catch (PersistenceException e) {
      return false;
    }
  }

  private Batch batchOf(long views) {
    return new Batch(UUID.randomUUID().toString(), Map.of(product, views));
  }

  private void assertViews(long expected) {
    commit(table -> assertThat(table.views(product)).isEqualTo(expected));
  }

  private static void commit(Consumer<ProductTable> work) {
    try (EntityManager manager = database.createEntityManager()) {
      ProductTable table = new ProductTable();
      table.database = manager;
      manager.getTransaction().begin();
      try {
        work.accept(table);
        manager.getTransaction().commit();
      } finally {
        if (manager.getTransaction().isActive()) {
          manager.getTransaction().rollback();
        }
      }
    }
  }
}
