package io.keyway.redis.jca.inbound;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keyway.redis.jca.RedisResourceAdapter;
import java.beans.Introspector;
import java.beans.PropertyDescriptor;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ActivationSpecTest {
  /** As WildFly does at a reload, with the adapter that it has stopped. */
  @Test
  void aRejectedBeanThatIsActivatedAgainIsIgnored() {
    StreamActivationSpec spec = new StreamActivationSpec();
    assertThatThrownBy(spec::validate).hasMessage("the activation property stream must be set");

    assertThatNoException().isThrownBy(spec::validate);
    assertThatNoException()
        .isThrownBy(() -> new RedisResourceAdapter().endpointActivation(null, spec));
  }

  @ParameterizedTest
  @ValueSource(classes = {StreamActivationSpec.class, ChannelActivationSpec.class})
  void eachPropertyIsKeptUnderItsOwnNameAndIsInTheManual(Class<? extends RedisActivationSpec> type)
      throws Exception {
    String manual = Files.readString(Path.of("../docs/messaging.md"));
    RedisActivationSpec spec = type.getConstructor().newInstance();

    for (PropertyDescriptor property : Introspector.getBeanInfo(type).getPropertyDescriptors()) {
      if (property.getPropertyType() == String.class) {
        String name = property.getName();
        property.getWriteMethod().invoke(spec, name);

        assertThat(spec.getProperty(name)).isEqualTo(name);
        assertThat(property.getReadMethod().invoke(spec)).isEqualTo(name);
        assertThat(manual).contains("| `" + name + "` |");
      }
    }
  }
}
