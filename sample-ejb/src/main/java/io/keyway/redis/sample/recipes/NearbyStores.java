package io.keyway.redis.sample.recipes;

import io.keyway.redis.Redis;
import io.keyway.redis.commands.GeoArea;
import io.keyway.redis.commands.GeoOrder;
import io.keyway.redis.commands.GeoPoint;
import io.keyway.redis.commands.GeoUnit;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;

/** Finds the stores nearest to a place. Redis takes latitudes up to 85.05 degrees either way. */
@Dependent
public class NearbyStores {
  /** A store and how far away it is. */
  public record Nearby(String store, double kilometres) {}

  private static final String KEY = "shop:stores";

  private final Redis redis;

  @Inject
  public NearbyStores(Redis redis) {
    this.redis = redis;
  }

  /** Adds or moves a store. */
  public void put(String store, GeoPoint position) {
    redis.geoadd(KEY, Map.of(store, position));
  }

  /** Removes a store. There is no GEODEL: the index is a sorted set. */
  public void remove(String store) {
    redis.zrem(KEY, List.of(store));
  }

  /** Returns the nearest stores within the distance, nearest first. */
  public List<Nearby> near(GeoPoint position, double kilometres, int count) {
    GeoArea<String> area = GeoArea.circle(position, kilometres, GeoUnit.KM);
    return redis.geosearchWithDetails(KEY, area, GeoOrder.NEAREST_FIRST.count(count)).stream()
        .map(match -> new Nearby(match.member(), match.distance()))
        .toList();
  }
}
