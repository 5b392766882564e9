package io.keyway.redis.jpa;

import static io.keyway.redis.jpa.Node.findPrice;
import static io.keyway.redis.jpa.Node.queryPrice;
import static io.keyway.redis.jpa.Node.setPrice;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keyway.redis.fixtures.RedisCluster;
import io.keyway.redis.fixtures.RedisServer;
import io.keyway.redis.jpa.Model.Country;
import io.keyway.redis.jpa.Model.Product;
import io.keyway.redis.spi.ApplicationSettings;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.Version;
import org.hibernate.boot.MetadataSources;
import org.hibernate.boot.registry.StandardServiceRegistryBuilder;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings, names, versions and topologies. */
class DeploymentTest {
  @AutoClose private static final RedisServer REDIS = RedisServer.start();

  private final String database = UUID.randomUUID().toString();

  /** The class of both versions, which map different fields. */
  static class Person {
    long id;
    String name = "name";
    String city;
  }

  private SessionFactory startVersion(String attributes) {
    String mapping =
        """
        <entity-mappings xmlns="https://jakarta.ee/xml/ns/persistence/orm" version="3.1">
          <entity name="Person" class="%s" access="FIELD" cacheable="true">
            <attributes><id name="id"/>%s</attributes>
          </entity>
        </entity-mappings>
        """
            .formatted(Person.class.getName(), attributes);
    var registry =
        new StandardServiceRegistryBuilder()
            .applySetting("hibernate.cache.region.factory_class", RedisRegionFactory.class)
            .applySetting("hibernate.hbm2ddl.auto", "update")
            .applySetting("hibernate.connection.url", "jdbc:h2:mem:" + database)
            .applySetting("keyway.jpa.leaseTime", "1h")
            .applySetting("redis.url", REDIS.url())
            .build();
    return new MetadataSources(registry)
        .addInputStream(new ByteArrayInputStream(mapping.getBytes(UTF_8)))
        .buildMetadata()
        .buildSessionFactory();
  }

  @Test
  void anotherMappingsEntryIsAMissAndInvalidationsReachBothVersions() {
    try (SessionFactory oldVersion = startVersion("<transient name='city'/>");
        SessionFactory newVersion = startVersion("")) {
      Function<Session, Person> find = session -> session.find(Person.class, 0L);
      newVersion.inTransaction(session -> {
        Person person = new Person();
        person.city = "Oslo";
        session.persist(person);
      });
      await().until(() -> oldVersion.fromTransaction(find) != null && isCached(oldVersion));
      assertThat(isCached(newVersion)).isFalse();
      await()
          .until(
              () -> newVersion.fromTransaction(find).city.equals("Oslo") && isCached(newVersion));

      oldVersion.inTransaction(session -> find.apply(session).name = "changed");

      assertThat(newVersion.fromTransaction(find).name).isEqualTo("changed");
    }
  }

  @Test
  void theBuildSuppliesTheExpectedHibernate() {
    assertThat(Version.getVersionString())
        .startsWith(System.getProperty("expected.hibernate.version", "6.6."));
  }

  private static boolean isCached(SessionFactory factory) {
    return factory.getCache().contains(Person.class, 0L);
  }

  @Test
  void unitsWithoutAnApplicationNameAreApartIfTheirDatabasesAre() {
    try (Node first = startWithCountries(database);
        Node second = startWithCountries(database + "-other")) {
      Country country = new Country();
      country.code = "no";
      first.write(session -> session.persist(country));
      first.readFromCache(session -> session.find(Country.class, "no"));

      assertThat(second.<Country>read(session -> session.find(Country.class, "no"))).isNull();
    }
  }

  private static Node startWithCountries(String database, String... properties) {
    return new Node(REDIS.url(), database, List.of(Country.class), properties);
  }

  @ParameterizedTest
  @CsvSource({
    "shop-1.2.war#orders, shop/orders",
    "shop.ear/billing-1.2-SNAPSHOT.jar#orders, shop/billing/orders",
    "shop.ear/billing.war#orders, shop/billing/orders",
    "blue, shop/blue/orders"
  })
  void theCacheNameOmitsTheVersionsOfArchives(String regionPrefix, String expectedName) {
    Map<String, Object> properties =
        Map.of(
            "keyway.application.name", "shop",
            "hibernate.persistenceUnitName", "orders",
            "hibernate.cache.region_prefix", regionPrefix);
    var application = ApplicationSettings.of(getClass().getClassLoader()).withOverrides(properties);

    assertThat(new UnitSettings(properties, application).buildCacheName()).isEqualTo(expectedName);
  }

  @Test
  void aUnitWithNeitherAnApplicationNameNorAJdbcUrlIsRejected() {
    Map<String, Object> properties = Map.of("hibernate.persistenceUnitName", "default");
    var settings =
        new UnitSettings(properties, ApplicationSettings.of(getClass().getClassLoader()));

    assertThatThrownBy(settings::buildCacheName).hasMessageContaining("keyway.application.name");
  }

  @ParameterizedTest
  @ValueSource(strings = {"keyway.jpa.ttl=10", "keyway.jpa.tll=10s", "keyway.jpa.near=maybe"})
  void anInvalidSettingIsNamed(String property) {
    assertThatThrownBy(() -> startWithCountries(database, property).close())
        .hasStackTraceContaining(property.substring(0, property.indexOf('=')));
  }

  @Test
  void aNearHitSendsNoCommandAndFollowsInvalidations() {
    String[] settings = {"keyway.jpa.near=true"};
    try (Node writer = new Node(REDIS.url(), database, settings);
        Node reader = new Node(REDIS.url(), database, settings)) {
      writer.write(session -> session.persist(new Product(1)));
      await()
          .until(() -> {
            long readCount = countReads();
            return reader.countStatements(() -> reader.read(findPrice(1))) == 0
                && countReads() == readCount;
          });

      reader.write(setPrice(1, 1));
      assertThat(reader.readFromCache(findPrice(1))).isOne();
      writer.write(setPrice(1, 2));
      await().until(() -> reader.read(findPrice(1)) == 2);
    }
  }

  private static long countReads() {
    return REDIS.countCommandCalls("get") + REDIS.countCommandCalls("mget");
  }

  @Test
  void writesWithoutATransactionInvalidate() {
    String[] settings = {
      "hibernate.allow_update_outside_transaction=true", "hibernate.connection.autocommit=true"
    };
    try (Node node = new Node(REDIS.url(), database, settings)) {
      node.write(session -> session.persist(new Product(1)));
      node.readFromCache(findPrice(1));
      node.factory.inSession(
          session -> session.createMutationQuery("update Product set price = 7").executeUpdate());

      assertThat(node.read(findPrice(1))).isEqualTo(7);
    }
  }

  @Test
  void closingLeavesNoMemberAndNoSocket() {
    try (RedisServer redis = RedisServer.start()) {
      int clientCount = redis.clients().size();
      new Node(redis.url(), database, List.of(Country.class), "keyway.application.name=shop")
          .close();

      assertThat(redis.call("HKEYS", "keyway:region-members:{shop/default}"))
          .isEqualTo(List.of("epoch"));
      await().until(() -> redis.clients().size() == clientCount);
    }
  }

  @Test
  void aClusterServesAllRegions() {
    try (RedisCluster cluster = RedisCluster.builder().withoutReplicas().start();
        Node node = new Node(cluster.url(), database)) {
      node.write(session -> session.persist(new Product(1)));
      node.readFromCache(findPrice(1));
      node.readFromCache(queryPrice(1));

      node.write(session ->
          session.createNativeMutationQuery("update Product set price = 7").executeUpdate());

      assertThat(node.readFromCache(findPrice(1))).isEqualTo(7);
      assertThat(node.readFromCache(queryPrice(1))).isEqualTo(7);
    }
  }
}
