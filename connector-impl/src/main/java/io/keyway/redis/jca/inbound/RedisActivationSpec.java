package io.keyway.redis.jca.inbound;

import io.keyway.redis.RedisException;
import io.keyway.redis.consumer.ActivationProperties;
import io.keyway.redis.util.SafeLogger;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.ResourceAdapter;
import java.io.Serializable;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The activation properties of one bean, as the JavaBean through which a container sets them. All
 * are strings, so that values are parsed and reported like a factory's.
 *
 * <p>WildFly retains a bean whose activation failed, and activates it again at the next reload,
 * even after undeployment. So a spec that was rejected is ignored from then on.
 */
public abstract class RedisActivationSpec implements ActivationSpec, Serializable {
  private static final long serialVersionUID = 1L;
  private static final System.Logger LOG =
      SafeLogger.getLogger(RedisActivationSpec.class.getName());

  private final Map<String, String> properties = new ConcurrentHashMap<>();
  private transient volatile @Nullable ResourceAdapter adapter;
  private transient volatile boolean rejected;

  RedisActivationSpec() {}

  /** Reads the options of this kind of bean, or throws {@link RedisException}. */
  abstract Object parseOptions(ActivationProperties values);

  @Override
  public void validate() throws InvalidPropertyException {
    try {
      // During a WildFly resume the activation validates instead, since it can log the bean name.
      // So it does for expressions, since only it knows the application.
      if (!rejected && !WildFlyResume.isInProgress() && !properties().hasExpressions()) {
        parseOptions(properties());
      }
    } catch (RedisException e) {
      reject(e.getMessage());
    }
  }

  /** Fails this bean's deployment, or only logs where an exception would terminate the server. */
  final void reject(@Nullable String message) throws InvalidPropertyException {
    rejected = true;
    if (!WildFlyResume.isInProgress()) {
      throw new InvalidPropertyException(message);
    }
    LOG.log(Level.ERROR, "A message-driven bean stays inactive until it is corrected. " + message);
  }

  /** Returns whether validation failed, in which case activations must be ignored. */
  public final boolean wasRejected() {
    return rejected;
  }

  final ActivationProperties properties() {
    return new ActivationProperties(properties);
  }

  final @Nullable String getProperty(String name) {
    return properties.get(name);
  }

  final void setProperty(String name, @Nullable String value) {
    if (value == null) {
      properties.remove(name);
    } else {
      properties.put(name, value);
    }
  }

  @Override
  public @Nullable ResourceAdapter getResourceAdapter() {
    return adapter;
  }

  @Override
  public void setResourceAdapter(ResourceAdapter adapter) {
    this.adapter = adapter;
  }

  public @Nullable String getConnectionFactory() {
    return getProperty("connectionFactory");
  }

  public void setConnectionFactory(@Nullable String value) {
    setProperty("connectionFactory", value);
  }

  public @Nullable String getStopTimeout() {
    return getProperty("stopTimeout");
  }

  public void setStopTimeout(@Nullable String value) {
    setProperty("stopTimeout", value);
  }
}
