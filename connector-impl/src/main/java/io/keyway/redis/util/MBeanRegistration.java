package io.keyway.redis.util;

import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.util.regex.Pattern;
import javax.management.DynamicMBean;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.ObjectName;
import javax.management.StandardMBean;
import org.jspecify.annotations.Nullable;

/** An MBean's registration in the platform MBean server. Failures are only logged. */
public final class MBeanRegistration {
  private static final System.Logger LOG = SafeLogger.getLogger(MBeanRegistration.class.getName());
  private static final Pattern NEEDS_QUOTES = Pattern.compile("[,=:\"*?\\n]");

  public static final String DOMAIN = "io.keyway.redis";

  private final @Nullable ObjectName name;

  private MBeanRegistration(@Nullable ObjectName name) {
    this.name = name;
  }

  /** Registers {@code control} as a standard MBean with the given interface. */
  public static <T> MBeanRegistration register(
      String type, String name, T control, Class<T> mbeanInterface) {
    return register(type, name, new StandardMBean(control, mbeanInterface, false));
  }

  /** MBeans of the same name, as in two applications, are numbered from the second on. */
  public static MBeanRegistration register(String type, String name, DynamicMBean mbean) {
    String value = NEEDS_QUOTES.matcher(name).find() ? ObjectName.quote(name) : name;
    String baseName = DOMAIN + ":type=" + type + ",name=" + value;
    for (int instance = 1; ; instance++) {
      try {
        ObjectName candidate =
            new ObjectName(instance == 1 ? baseName : baseName + ",instance=" + instance);
        ManagementFactory.getPlatformMBeanServer().registerMBean(mbean, candidate);
        return new MBeanRegistration(candidate);
      } catch (InstanceAlreadyExistsException _) {
        // Try the next instance number.
      } catch (JMException | RuntimeException e) {
        LOG.log(Level.WARNING, "The MBean " + baseName + " could not be registered", e);
        return new MBeanRegistration(null);
      }
    }
  }

  public void close() {
    try {
      if (name != null) {
        ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
      }
    } catch (JMException | RuntimeException e) {
      LOG.log(Level.WARNING, "The MBean " + name + " could not be unregistered", e);
    }
  }
}
