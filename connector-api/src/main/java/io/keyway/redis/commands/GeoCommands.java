package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.requireNonEmpty;
import static io.keyway.redis.commands.ArgumentFormat.toStrings;
import static io.keyway.redis.commands.Replies.listOf;
import static io.keyway.redis.commands.Replies.orNull;

import io.keyway.redis.Codecs;
import io.keyway.redis.Command;
import io.keyway.redis.Reply;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@CommandGroup
final class GeoCommands {
  private GeoCommands() {}

  /** Adds the member or moves it. Returns true if it is new. */
  static <K, V> Command<Boolean> geoadd(
      Codecs<K, V> codecs, K key, double longitude, double latitude, V member) {
    return codecs
        .command("GEOADD")
        .key(key)
        .arg(longitude)
        .arg(latitude)
        .value(member)
        .returning(Reply::asBoolean);
  }

  /** Adds or moves the members, and returns how many are new. */
  static <K, V> Command<Long> geoadd(
      Codecs<K, V> codecs, K key, Map<? extends V, GeoPoint> positions) {
    return buildGeoadd(codecs.command("GEOADD").key(key), positions);
  }

  /** Adds or moves those members for which the condition holds, and returns how many are new. */
  static <K, V> Command<Long> geoadd(
      Codecs<K, V> codecs, K key, When.Presence condition, Map<? extends V, GeoPoint> positions) {
    return buildGeoadd(codecs.command("GEOADD").key(key).arg(condition.name()), positions);
  }

  /** As {@code geoadd}, but returns how many members are new or have moved. */
  static <K, V> Command<Long> geoaddCh(
      Codecs<K, V> codecs, K key, Map<? extends V, GeoPoint> positions) {
    return buildGeoadd(codecs.command("GEOADD").key(key).arg("CH"), positions);
  }

  /** As {@code geoadd} with a condition, but returns how many members are new or have moved. */
  static <K, V> Command<Long> geoaddCh(
      Codecs<K, V> codecs, K key, When.Presence condition, Map<? extends V, GeoPoint> positions) {
    return buildGeoadd(
        codecs.command("GEOADD").key(key).arg(condition.name()).arg("CH"), positions);
  }

  /** Returns the distance between two members in metres, or null if one does not exist. */
  static <K, V> Command<@Nullable Double> geodist(Codecs<K, V> codecs, K key, V first, V second) {
    return geodist(codecs, key, first, second, GeoUnit.M);
  }

  /** Returns the distance between two members, or null if one does not exist. */
  static <K, V> Command<@Nullable Double> geodist(
      Codecs<K, V> codecs, K key, V first, V second, GeoUnit unit) {
    return codecs
        .command("GEODIST")
        .key(key)
        .value(first)
        .value(second)
        .arg(unit.word())
        .returning(orNull(Reply::asDouble));
  }

  /** Returns the members' geohashes in order, with null for each that does not exist. */
  static <K, V> Command<List<@Nullable String>> geohash(
      Codecs<K, V> codecs, K key, Collection<? extends V> members) {
    return codecs.command("GEOHASH").key(key).values(members).returning(listOf(Reply::asString));
  }

  /** Returns the members' positions in order, with null for each that does not exist. */
  static <K, V> Command<List<@Nullable GeoPoint>> geopos(
      Codecs<K, V> codecs, K key, Collection<? extends V> members) {
    return codecs
        .command("GEOPOS")
        .key(key)
        .values(members)
        .returning(listOf(orNull(GeoPoint::read)));
  }

  /** Returns the members in the area, in no order. */
  static <K, V> Command<List<V>> geosearch(Codecs<K, V> codecs, K key, GeoArea<V> area) {
    return geosearch(codecs, key, area, GeoOrder.UNSORTED);
  }

  /** Returns the members in the area. */
  static <K, V> Command<List<V>> geosearch(
      Codecs<K, V> codecs, K key, GeoArea<V> area, GeoOrder order) {
    return buildSearch(codecs.command("GEOSEARCH").key(key), area, order)
        .returning(listOf(codecs::value));
  }

  /**
   * Returns the members in the area with their distances, hashes and positions: WITHDIST, WITHHASH
   * and WITHCOORD.
   */
  static <K, V> Command<List<GeoMatch<V>>> geosearchWithDetails(
      Codecs<K, V> codecs, K key, GeoArea<V> area, GeoOrder order) {
    return buildSearch(codecs.command("GEOSEARCH").key(key), area, order)
        .args(toStrings("WITHDIST", "WITHHASH", "WITHCOORD"))
        .returning(listOf(match -> GeoMatch.read(codecs, match)));
  }

  /** Stores the members in the area with their positions, and returns how many. */
  static <K, V> Command<Long> geosearchstore(
      Codecs<K, V> codecs, K destination, K source, GeoArea<V> area, GeoOrder order) {
    return buildSearch(codecs.command("GEOSEARCHSTORE").key(destination).key(source), area, order)
        .returning(Reply::asLong);
  }

  /** Stores the members in the area, scored by distance, and returns how many: STOREDIST. */
  static <K, V> Command<Long> geosearchstoreDist(
      Codecs<K, V> codecs, K destination, K source, GeoArea<V> area, GeoOrder order) {
    return buildSearch(codecs.command("GEOSEARCHSTORE").key(destination).key(source), area, order)
        .arg("STOREDIST")
        .returning(Reply::asLong);
  }

  private static <K, V> Command<Long> buildGeoadd(
      Command.Builder<K, V> command, Map<? extends V, GeoPoint> positions) {
    for (var each : requireNonEmpty(positions.entrySet(), "positions")) {
      command.arg(each.getValue().longitude()).arg(each.getValue().latitude()).value(each.getKey());
    }
    return command.returning(Reply::asLong);
  }

  private static <K, V> Command.Builder<K, V> buildSearch(
      Command.Builder<K, V> command, GeoArea<V> area, GeoOrder order) {
    return area.addTo(command).args(order.clauses.toList());
  }
}
