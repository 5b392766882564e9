package io.keyway.redis.commands;

import static io.keyway.redis.commands.Replies.getElement;

import io.keyway.redis.Codecs;
import io.keyway.redis.Reply;

/**
 * A member that a geo search found.
 *
 * @param <V> the type of members
 * @param member the member
 * @param distance from the centre of the area, in the area's unit
 * @param hash its 52-bit geohash, which is its score
 * @param position its coordinates
 */
public record GeoMatch<V>(V member, double distance, long hash, GeoPoint position) {
  static <V> GeoMatch<V> read(Codecs<?, V> codecs, Reply reply) {
    return new GeoMatch<>(
        codecs.value(getElement(reply, 0)),
        getElement(reply, 1).asDouble(),
        getElement(reply, 2).asLong(),
        GeoPoint.read(getElement(reply, 3)));
  }

  /** Omits the stored member and its position. */
  @Override
  public String toString() {
    return "GeoMatch[distance=" + distance + "]";
  }
}
