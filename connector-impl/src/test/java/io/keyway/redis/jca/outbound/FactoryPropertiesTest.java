package io.keyway.redis.jca.outbound;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.keyway.redis.config.Setting;
import io.keyway.redis.jca.FakeContainer;
import jakarta.resource.spi.InvalidPropertyException;
import java.beans.PropertyDescriptor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FactoryPropertiesTest {
  private final RedisManagedConnectionFactory factory = new RedisManagedConnectionFactory();

  @ParameterizedTest
  @MethodSource("io.keyway.redis.config.Setting#all")
  void everySettingIsAStringProperty(Setting<?> setting) throws Exception {
    PropertyDescriptor property = new PropertyDescriptor(setting.name(), factory.getClass());

    property.getWriteMethod().invoke(factory, "typed");

    assertThat(property.getReadMethod().invoke(factory)).isEqualTo("typed");
    assertThat(factory.properties()).containsExactly(entry(setting.name(), "typed"));
  }

  @Test
  void maxLeasesIsSixtyFourUnlessTheUrlOrAPropertySaysOtherwise() {
    factory.setUrl("redis://cache-1");
    assertThat(factory.settings().get(Setting.MAX_LEASES)).isEqualTo(64);

    factory.setUrl("redis://cache-1?maxLeases=8");
    assertThat(factory.settings().get(Setting.MAX_LEASES)).isEqualTo(8);

    factory.setMaxLeases("3");
    assertThat(factory.settings().get(Setting.MAX_LEASES)).isEqualTo(3);
  }

  @Test
  void theEnvironmentsUrlAppliesOnlyOnRequestAndBelowTheUrlProperty() {
    System.setProperty("redis.url", "redis://:a$$b${c}@from-environment");
    try {
      factory.setUrlFromEnvironment(false);
      assertThatThrownBy(factory::settings).hasMessageContaining("REDIS_URL");

      factory.setUrlFromEnvironment(true);
      assertThat(factory.settings().get(Setting.PASSWORD)).isEqualTo("a$$b${c}");

      factory.setUrl("redis://own");
      assertThat(factory.settings().get(Setting.HOST)).hasToString("own");
    } finally {
      System.clearProperty("redis.url");
    }
  }

  @ParameterizedTest
  @MethodSource("io.keyway.redis.config.Setting#all")
  void everySettingOfTheDefaultFactoryIsASystemProperty(Setting<?> setting) {
    readEnvironment(Map.of("keyway.default." + setting, "typed"));

    assertThat(factory.properties()).containsEntry(setting.name(), "typed");
  }

  @Test
  void aSystemPropertyOverridesTheEnvironmentsUrlAndNothingOfTheFactorysOwn() {
    readEnvironment(
        Map.of(
            "redis.url", "redis://cache-1/1?maxLeases=2",
            "keyway.default.database", "3",
            "keyway.default.password", "s3cret"));
    assertThat(factory.settings().get(Setting.DATABASE)).isEqualTo(3);
    assertThat(factory.settings().get(Setting.MAX_LEASES)).isEqualTo(2);

    factory.setDatabase("4");
    assertThat(factory.settings().get(Setting.DATABASE)).isEqualTo(4);

    factory.setUrl("redis://own");
    assertThat(factory.settings().find(Setting.PASSWORD)).isEmpty();
  }

  @Test
  void aMisspelledSystemPropertyIsRejected() {
    readEnvironment(Map.of("redis.url", "redis://cache-1", "keyway.default.maxLease", "2"));

    assertThatThrownBy(factory::settings).hasMessageContaining("did you mean maxLeases?");
  }

  private void readEnvironment(Map<String, String> systemProperties) {
    systemProperties.forEach(System::setProperty);
    try {
      factory.setUrlFromEnvironment(true);
    } finally {
      systemProperties.keySet().forEach(System::clearProperty);
    }
  }

  @Test
  void anInvalidSettingIsRejectedWhenTheFactoryIsCreated() {
    factory.setHost("cache-1");
    factory.setCommandTimeout("5");

    assertThatThrownBy(() -> factory.createConnectionFactory(null))
        .isInstanceOf(InvalidPropertyException.class)
        .hasMessageContaining("commandTimeout");
  }

  @Test
  void aManagedFactoryEqualsItsSerializedCopyUntilAPropertyDiffers() throws Exception {
    factory.setUrl("redis://cache-1");

    var copy = (RedisManagedConnectionFactory) deserialize(serialize(factory));

    assertThat(copy).isEqualTo(factory).hasSameHashCodeAs(factory);
    assertThat(copy.diagnostics().leased()).isZero();
    copy.setPassword("other");
    assertThat(copy).isNotEqualTo(factory);
  }

  @Test
  void aConnectionFactoryDeserializesToTheLiveOneAndShowsNoPassword() throws Exception {
    factory.setUrl("redis://:s3cret@cache-1");
    Object connections = factory.createConnectionFactory(FakeContainer.newSingleConnectionPool());

    byte[] serialized = serialize(connections);

    assertThat(deserialize(serialized)).isSameAs(connections);
    assertThat(new String(serialized, ISO_8859_1) + connections + new Login("ann", "s3cret"))
        .doesNotContain("s3cret");
  }

  private static byte[] serialize(Object value) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(value);
    }
    return bytes.toByteArray();
  }

  private static Object deserialize(byte[] bytes) throws IOException, ClassNotFoundException {
    return new ObjectInputStream(new ByteArrayInputStream(bytes)).readObject();
  }
}
