package io.keyway.redis.jca.inbound;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyway.redis.jca.FakeContainer;
import io.keyway.redis.jca.RedisResourceAdapter;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Proxy;
import java.util.List;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

class ActivationRegistryTest {
  private static final class SampleBean {}

  /** Some servers stop the adapter first, and deactivate its endpoints afterwards or never. */
  @Test
  void stoppingTheAdapterEndsBeansThatAreStillActive() throws Exception {
    StreamActivationSpec spec = new StreamActivationSpec();
    spec.setStream("s");
    spec.setGroup("g");
    MessageEndpointFactory first = newEndpointFactory();
    try (FakeContainer container = new FakeContainer()) {
      RedisResourceAdapter adapter = container.start(new RedisResourceAdapter());
      adapter.endpointActivation(first, spec);
      adapter.endpointActivation(first, spec); // As WildFly can, at a resume.
      adapter.endpointActivation(newEndpointFactory(), spec);
      assertThat(queryMBeanNames())
          .containsExactlyInAnyOrder(
              "type=StreamConsumer,name=SampleBean",
              "type=StreamConsumer,name=SampleBean,instance=2");

      adapter.stop();
      adapter.endpointDeactivation(first, spec);
    }

    assertThat(queryMBeanNames()).isEmpty();
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().equals("keyway-consumer-SampleBean"));
  }

  @SuppressWarnings("ReferenceEquality") // Implements the proxy's equals by identity.
  private static MessageEndpointFactory newEndpointFactory() {
    return (MessageEndpointFactory)
        Proxy.newProxyInstance(
            SampleBean.class.getClassLoader(),
            new Class<?>[] {MessageEndpointFactory.class},
            (self, method, arguments) ->
                switch (method.getName()) {
                  case "equals" -> self == arguments[0];
                  case "hashCode" -> 0;
                  case "getEndpointClass" -> SampleBean.class;
                  default -> throw new UnsupportedOperationException(method.getName());
                });
  }

  private static List<String> queryMBeanNames() throws JMException {
    return ManagementFactory.getPlatformMBeanServer()
        .queryNames(new ObjectName("io.keyway.redis:name=SampleBean,*"), null)
        .stream()
        .map(ObjectName::getKeyPropertyListString)
        .toList();
  }
}
