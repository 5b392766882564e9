package io.keyway.redis.it.jcache;

import jakarta.ejb.Stateless;
import java.io.Serializable;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheRemoveAll;
import javax.cache.annotation.CacheResult;
import javax.cache.annotation.CacheValue;

/** Each run of {@link #find} returns a new price. */
@Stateless
@CacheDefaults(cacheName = "prices")
public class PriceEjb {
  private static final AtomicInteger CALL_COUNT = new AtomicInteger();

  /** A value whose class belongs to the application. */
  public record Price(int cents) implements Serializable {}

  @CacheResult
  public Price find(String id) {
    return new Price(CALL_COUNT.incrementAndGet());
  }

  @CacheResult(exceptionCacheName = "failures")
  public Price findAndFail(String id) {
    throw new IllegalStateException("call " + CALL_COUNT.incrementAndGet());
  }

  @CachePut
  public void save(String id, @CacheValue Price price) {}

  @CacheRemove
  public void delete(String id) {}

  @CacheRemoveAll
  public void deleteAll() {}
}
