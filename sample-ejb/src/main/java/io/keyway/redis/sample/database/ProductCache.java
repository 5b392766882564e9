package io.keyway.redis.sample.database;

import io.keyway.redis.Codec;
import io.keyway.redis.Redis;
import io.keyway.redis.RedisException;
import io.keyway.redis.cdi.JsonCodec;
import io.keyway.redis.sample.RequestRejectedException;
import io.keyway.redis.sample.recipes.BloomFilter;
import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.Toolkit;
import jakarta.ejb.Stateless;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import jakarta.inject.Inject;
import java.lang.System.Logger;
import java.time.Duration;

/** Looks products up in the Bloom filter, then in the cache, and only then in the database. */
@Stateless
public class ProductCache {
  static final String FILTER = "products";

  private static final Logger LOG = System.getLogger(ProductCache.class.getName());
  private static final Duration FILTER_TIMEOUT = Duration.ofMillis(250);
  private static final Codec<ProductDetails> DETAILS = JsonCodec.of(ProductDetails.class);

  @Inject Toolkit toolkit;
  @Inject Redis redis;
  @Inject ProductTable table;

  /** Returns the product. A hit needs no transaction, so this begins none. */
  @TransactionAttribute(TransactionAttributeType.SUPPORTS)
  public ProductDetails find(String id) {
    ProductDetails found = mightExist(id) ? cache().get(id, table::find) : null;
    if (found == null) {
      throw RequestRejectedException.unknownProduct();
    }
    return found;
  }

  /** Changes a description. The eviction waits for this transaction to commit. */
  public void describe(String id, String description) {
    if (!table.describe(id, description)) {
      throw RequestRejectedException.unknownProduct();
    }
    cache().evict(id);
  }

  /**
   * During a Redis outage the cache falls back to the database, so the filter has a short timeout.
   */
  private boolean mightExist(String id) {
    try {
      return new BloomFilter(redis.withTimeout(FILTER_TIMEOUT)).mightContain(FILTER, id);
    } catch (RedisException e) {
      LOG.log(Logger.Level.DEBUG, "Skipping the Bloom filter: {0}", e.getMessage());
      return true;
    }
  }

  private Cache<ProductDetails> cache() {
    return toolkit.cache("products", DETAILS, Duration.ofMinutes(10));
  }
}
