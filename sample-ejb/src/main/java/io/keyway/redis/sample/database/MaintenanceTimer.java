package io.keyway.redis.sample.database;

import io.keyway.redis.sample.recipes.BloomFilter;
import jakarta.annotation.PostConstruct;
import jakarta.ejb.Schedule;
import jakarta.ejb.Singleton;
import jakarta.ejb.Startup;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import jakarta.inject.Inject;
import java.lang.System.Logger;
import java.util.Map;

/** Seeds the database at startup, keeps the Bloom filter filled, and flushes the views. */
@Singleton
@Startup
@TransactionAttribute(TransactionAttributeType.NOT_SUPPORTED)
public class MaintenanceTimer {
  private static final Logger LOG = System.getLogger(MaintenanceTimer.class.getName());
  private static final Map<String, String> DESCRIPTIONS =
      Map.of(
          "padlock", "Solid brass, with five pins and two keys.",
          "key-ring", "A loop of saddle leather on a steel ring.",
          "key-cabinet", "Oiled oak, with hooks for twenty keys.",
          "skeleton-key", "Wrought iron. The door is not included.");

  @Inject ProductTable table;
  @Inject BloomFilter filter;
  @Inject ProductViews views;

  private boolean seeded;

  @PostConstruct
  void start() {
    runMaintenance();
  }

  @Schedule(second = "*/5", minute = "*", hour = "*", persistent = false)
  void runMaintenance() {
    try {
      // Filled at each start too: an older filter may lack the products that this release brings.
      if (!seeded || !filter.isFilled(ProductCache.FILTER)) {
        DESCRIPTIONS.forEach(table::insertIfAbsent);
        filter.fill(ProductCache.FILTER, table.ids());
        seeded = true;
      }
      views.flush();
    } catch (RuntimeException e) {
      LOG.log(Logger.Level.WARNING, "Maintenance failed and will be retried: {0}", e.toString());
    }
  }
}
