package io.keyway.redis.jca.monitor;

import static io.keyway.redis.jca.monitor.MonitoredAttribute.number;
import static java.lang.management.ManagementFactory.getPlatformMBeanServer;

import io.keyway.redis.util.MBeanRegistration;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.AttributeNotFoundException;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import org.jboss.jca.core.spi.statistics.StatisticsPlugin;

/**
 * The attributes of the message-driven beans, for WildFly's statistics. WildFly has no statistics
 * per activation, and fixes an adapter's statistic names before any bean is deployed. So each
 * attribute of the beans' MBeans is summed over all of them.
 */
public final class ConsumerTotals {
  private static final long UNKNOWN = -1;
  private static final Pattern GETTER = Pattern.compile("(?:get|is)(\\p{Lu}.*)");

  private ConsumerTotals() {}

  /** Sums each numeric attribute of {@code mbeanInterface}, and counts each true boolean. */
  public static StatisticsPlugin of(Class<?> mbeanInterface) {
    List<MonitoredAttribute> attributes = new ArrayList<>();
    attributes.add(
        number("Consumers", "Active message-driven beans.", () -> queryConsumerMBeans().size()));
    for (Method method : mbeanInterface.getMethods()) {
      Matcher getter = GETTER.matcher(method.getName());
      if (getter.matches() && method.getReturnType().isPrimitive()) {
        String name = getter.group(1);
        String description = name + ", summed over the MBeans of all message-driven beans.";
        attributes.add(number(name, description, () -> sumAttribute(name)));
      }
    }
    return new WildFlyStatistics(attributes);
  }

  private static long sumAttribute(String attribute) {
    long sum = 0;
    for (ObjectName mbean : queryConsumerMBeans()) {
      long value = readAttribute(mbean, attribute);
      if (value < 0) {
        return UNKNOWN;
      }
      sum += value;
    }
    return sum;
  }

  private static long readAttribute(ObjectName mbean, String attribute) {
    try {
      Object value = getPlatformMBeanServer().getAttribute(mbean, attribute);
      return value instanceof Boolean flag ? (flag ? 1 : 0) : ((Number) value).longValue();
    } catch (AttributeNotFoundException | InstanceNotFoundException _) {
      return 0; // Not a stream consumer, or undeployed since the query.
    } catch (JMException _) {
      return UNKNOWN;
    }
  }

  private static Set<ObjectName> queryConsumerMBeans() {
    try {
      return getPlatformMBeanServer()
          .queryNames(new ObjectName(MBeanRegistration.DOMAIN + ":type=*Consumer,*"), null);
    } catch (MalformedObjectNameException e) {
      throw new AssertionError(e);
    }
  }
}
