package io.keyway.redis.sample.database;

import io.keyway.redis.sample.recipes.BatchedCounters.Batch;
import jakarta.ejb.Stateless;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All of the shop's JPA. Nothing here knows of the cache. */
@Stateless
public class ProductTable {
  /** Far longer than any flush can stall between reading its batch and adding it. */
  private static final Duration BATCH_ID_RETENTION = Duration.ofDays(7);

  @SuppressWarnings("NullAway.Init") // The container sets it.
  @PersistenceContext
  EntityManager database;

  /** Adds a product unless it is there. */
  public void insertIfAbsent(String id, String description) {
    if (database.find(ProductRow.class, id) == null) {
      database.persist(new ProductRow(id, description));
    }
  }

  /** Returns every product's id. */
  public List<String> ids() {
    return database.createQuery("select p.id from ProductRow p", String.class).getResultList();
  }

  /** Returns the product, or null. */
  public @Nullable ProductDetails find(String id) {
    ProductRow row = database.find(ProductRow.class, id);
    return row == null ? null : row.details();
  }

  /** Returns the views that have reached the database. */
  public long views(String id) {
    ProductRow row = database.find(ProductRow.class, id);
    return row == null ? 0 : row.viewCount();
  }

  /** Changes a description, or returns false if there is no such product. */
  public boolean describe(String id, String description) {
    // Saving the entity could write back a view count that a flush has changed meanwhile.
    return database
            .createQuery("update ProductRow p set p.description = :description where p.id = :id")
            .setParameter("description", description)
            .setParameter("id", id)
            .executeUpdate()
        > 0;
  }

  /** Adds a batch of views once. Of two servers that try at the same moment, one rolls back. */
  @TransactionAttribute(TransactionAttributeType.REQUIRES_NEW)
  public void addViewsOnce(Batch batch) {
    if (database.find(BatchRow.class, batch.id()) != null) {
      return;
    }
    Instant now = Instant.now();
    database.persist(new BatchRow(batch.id(), now));
    // The id goes in first, so that a concurrent flush blocks on it and not for half of the
    // products.
    database.flush();
    batch.counts().forEach(this::addViews);
    database
        .createQuery("delete from BatchRow b where b.addedAtMillis < :oldest")
        .setParameter("oldest", now.minus(BATCH_ID_RETENTION).toEpochMilli())
        .executeUpdate();
  }

  private void addViews(String id, long views) {
    database
        .createQuery("update ProductRow p set p.viewCount = p.viewCount + :views where p.id = :id")
        .setParameter("views", views)
        .setParameter("id", id)
        .executeUpdate();
  }
}
