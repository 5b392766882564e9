package io.keyway.redis.commands;

import static io.keyway.redis.commands.Replies.getElement;

import io.keyway.redis.Reply;

/**
 * A geographic position. Longitude comes first, as in Redis.
 *
 * @param longitude degrees east
 * @param latitude degrees north
 */
public record GeoPoint(double longitude, double latitude) {
  static GeoPoint read(Reply reply) {
    return new GeoPoint(getElement(reply, 0).asDouble(), getElement(reply, 1).asDouble());
  }
}
