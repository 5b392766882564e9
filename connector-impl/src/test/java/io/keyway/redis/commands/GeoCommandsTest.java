package io.keyway.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;

class GeoCommandsTest extends CommandCases {
  private static final GeoPoint PALERMO = new GeoPoint(13.361389, 38.115556);
  private static final GeoPoint CATANIA = new GeoPoint(15.087269, 37.502669);
  private static final Map<String, GeoPoint> SICILY =
      Map.of("Palermo", PALERMO, "Catania", CATANIA);
  private static final GeoPoint SOUTH_EAST = new GeoPoint(15, 37);

  GeoCommandsTest() {
    super("geo");
  }

  @Case
  void adding() {
    assertThat(redis.geoadd("g", 13, 38, "Palermo")).isTrue();
    assertThat(redis.geoadd("g", When.XX, SICILY)).isEqualTo(0);
    assertThat(redis.geoadd("g", SICILY)).isEqualTo(1);
    assertThat(redis.geoaddCh("g", When.NX, Map.of("Catania", SOUTH_EAST))).isEqualTo(0);
    assertThat(redis.geoaddCh("g", Map.of("Catania", SOUTH_EAST))).isEqualTo(1);
    assertThat(redis.geohash("g", "Palermo", "none")).containsExactly("sqc8b49rny0", null);
    List<GeoPoint> positions = redis.geopos("g", "Palermo", "none");
    assertNear(positions.get(0), PALERMO);
    assertThat(positions.get(1)).isNull();
  }

  @Case
  void distances() {
    redis.geoadd("g", SICILY);
    assertThat(redis.geodist("g", "Palermo", "Catania")).isEqualTo(166274.1516);
    assertThat(redis.geodist("g", "Palermo", "Catania", GeoUnit.KM)).isEqualTo(166.2742);
    assertThat(redis.geodist("g", "Palermo", "Catania", GeoUnit.MI)).isEqualTo(103.3182);
    assertThat(redis.geodist("g", "Palermo", "none", GeoUnit.FT)).isNull();
  }

  @Case
  void areas() {
    redis.geoadd("g", SICILY);
    assertCovers(GeoArea.circle(SOUTH_EAST, 100, GeoUnit.KM), "Catania");
    assertCovers(GeoArea.circleAround("Palermo", 110, GeoUnit.MI), "Palermo", "Catania");
    assertCovers(GeoArea.box(SOUTH_EAST, 20_000, 200_000, GeoUnit.M), "Catania");
    assertCovers(GeoArea.boxAround("Palermo", 100, 100, GeoUnit.FT), "Palermo");
  }

  @Case(redis = NEVER, valkey = "9.0")
  void polygons() {
    redis.geoadd("g", SICILY);
    assertCovers(
        GeoArea.polygon(
            List.of(new GeoPoint(12, 37), new GeoPoint(14, 37), new GeoPoint(13.4, 39))),
        "Palermo");
  }

  @Case
  void orderAndDetails() {
    redis.geoadd("g", SICILY);
    GeoArea<String> area = GeoArea.circle(SOUTH_EAST, 200, GeoUnit.KM);
    assertThat(redis.geosearch("g", area, GeoOrder.FARTHEST_FIRST))
        .containsExactly("Palermo", "Catania");
    assertThat(redis.geosearch("g", area, GeoOrder.UNSORTED.any(1))).hasSize(1);
    GeoMatch<String> nearest =
        redis.geosearchWithDetails("g", area, GeoOrder.NEAREST_FIRST.count(1)).get(0);
    assertThat(nearest)
        .isEqualTo(new GeoMatch<>("Catania", 56.4413, 3479447370796909L, nearest.position()));
    assertNear(nearest.position(), CATANIA);
    assertThat(redis.geosearchstore("far", "g", area, GeoOrder.FARTHEST_FIRST.count(1)))
        .isEqualTo(1);
    assertThat(redis.zrange("far", 0, -1)).containsExactly("Palermo");
    assertThat(redis.geosearchstoreDist("distances", "g", area, GeoOrder.NEAREST_FIRST.any(5)))
        .isEqualTo(2);
    assertThat(redis.zscore("distances", "Catania")).isCloseTo(56.4413, within(0.001));
  }

  private void assertCovers(GeoArea<String> area, String... members) {
    assertThat(redis.geosearch("g", area)).containsExactlyInAnyOrder(members);
    assertThat(redis.geosearchstore("out", "g", area, GeoOrder.UNSORTED)).isEqualTo(members.length);
  }

  private static void assertNear(GeoPoint actual, GeoPoint expected) {
    assertThat(actual.longitude()).isCloseTo(expected.longitude(), within(1e-5));
    assertThat(actual.latitude()).isCloseTo(expected.latitude(), within(1e-5));
  }
}
