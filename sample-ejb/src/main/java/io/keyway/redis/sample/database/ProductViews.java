package io.keyway.redis.sample.database;

import io.keyway.redis.sample.recipes.BatchedCounters;
import io.keyway.redis.toolkit.HeldLock;
import io.keyway.redis.toolkit.Toolkit;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** Counts product views in Redis, so that the database gets one write a product for each flush. */
@ApplicationScoped
public class ProductViews {
  private static final String GROUP = "views";

  @Inject Toolkit toolkit;
  @Inject BatchedCounters counters;
  @Inject ProductCache products;
  @Inject ProductTable table;

  /** Counts a view. Unknown products are refused, which bounds the counters. */
  public void count(String id) {
    counters.add(GROUP, products.find(id).id(), 1);
  }

  /** Returns the views up to the last flush. */
  public long stored(String id) {
    return table.views(products.find(id).id());
  }

  /** Moves the latest views to the database, unless another server is doing so. */
  public void flush() {
    // The lock only avoids a rollback. The counts are right even if it is lost.
    try (HeldLock held = toolkit.lock("flush-views").tryAcquire().orElse(null)) {
      if (held != null) {
        counters.flush(GROUP, table::addViewsOnce);
      }
    }
  }
}
