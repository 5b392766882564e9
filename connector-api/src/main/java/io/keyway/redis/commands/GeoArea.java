package io.keyway.redis.commands;

import static io.keyway.redis.commands.ArgumentFormat.toStrings;
import static java.util.Objects.requireNonNull;

import io.keyway.redis.Command;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The area that a geo search covers.
 *
 * @param <V> the type of members
 */
public final class GeoArea<V> {
  private final @Nullable V centerMember;
  private final List<String> words;

  private GeoArea(@Nullable V centerMember, List<String> center, List<String> shape) {
    this.centerMember = centerMember;
    this.words = Stream.concat(center.stream(), shape.stream()).toList();
  }

  /** Returns a circle around a point: FROMLONLAT and BYRADIUS. */
  public static <V> GeoArea<V> circle(GeoPoint center, double radius, GeoUnit unit) {
    return new GeoArea<>(null, from(center), byRadius(radius, unit));
  }

  /** Returns a circle around a member, which must exist: FROMMEMBER and BYRADIUS. */
  public static <V> GeoArea<V> circleAround(V member, double radius, GeoUnit unit) {
    return new GeoArea<>(requireNonNull(member, "member"), List.of(), byRadius(radius, unit));
  }

  /** Returns a box around a point: FROMLONLAT and BYBOX. */
  public static <V> GeoArea<V> box(GeoPoint center, double width, double height, GeoUnit unit) {
    return new GeoArea<>(null, from(center), byBox(width, height, unit));
  }

  /** Returns a box around a member, which must exist: FROMMEMBER and BYBOX. */
  public static <V> GeoArea<V> boxAround(V member, double width, double height, GeoUnit unit) {
    return new GeoArea<>(requireNonNull(member, "member"), List.of(), byBox(width, height, unit));
  }

  /**
   * Returns a polygon, with distances in metres from its centre: BYPOLYGON. Needs Valkey 9.0; not
   * in Redis.
   */
  public static <V> GeoArea<V> polygon(List<GeoPoint> vertices) {
    List<String> shape = new ArrayList<>(toStrings("BYPOLYGON", vertices.size()));
    vertices.forEach(vertex -> shape.addAll(toStrings(vertex.longitude(), vertex.latitude())));
    return new GeoArea<>(null, List.of(), shape);
  }

  private static List<String> from(GeoPoint center) {
    return toStrings("FROMLONLAT", center.longitude(), center.latitude());
  }

  private static List<String> byRadius(double radius, GeoUnit unit) {
    return toStrings("BYRADIUS", radius, unit.word());
  }

  private static List<String> byBox(double width, double height, GeoUnit unit) {
    return toStrings("BYBOX", width, height, unit.word());
  }

  <K> Command.Builder<K, V> addTo(Command.Builder<K, V> command) {
    return (centerMember == null ? command : command.arg("FROMMEMBER").value(centerMember))
        .args(words);
  }
}
