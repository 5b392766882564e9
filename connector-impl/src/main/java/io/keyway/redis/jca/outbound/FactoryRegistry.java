package io.keyway.redis.jca.outbound;

import static io.keyway.redis.RedisException.Reason.INVALID_SETTINGS;

import io.keyway.redis.RedisException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.WeakHashMap;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/** Finds the factory that a {@link SerializationProxy} identifies. */
final class FactoryRegistry {
  private static final String DEFAULT_JNDI_NAME = "eis/redis";

  /** Guarded by itself. */
  private static final Map<ContainerConnectionFactory, UUID> FACTORY_IDS = new WeakHashMap<>();

  private FactoryRegistry() {}

  /** Registers {@code factory} if it is new, and returns its ID in this deployment. */
  static UUID register(ContainerConnectionFactory factory) {
    synchronized (FACTORY_IDS) {
      return FACTORY_IDS.computeIfAbsent(factory, _ -> UUID.randomUUID());
    }
  }

  static Optional<ContainerConnectionFactory> findById(UUID id) {
    synchronized (FACTORY_IDS) {
      return FACTORY_IDS.entrySet().stream()
          .filter(entry -> entry.getValue().equals(id))
          .map(Map.Entry::getKey)
          .filter(factory -> !factory.isStopped())
          .findFirst();
    }
  }

  /**
   * Returns the factory with {@code jndiName}. Where the server exposes no name, or one that cannot
   * be looked up, returns the only factory with the same name and {@code settingsDigest}.
   */
  static ContainerConnectionFactory resolve(
      @Nullable String jndiName, @Nullable String settingsDigest) {
    if (jndiName != null) {
      Optional<ContainerConnectionFactory> bound =
          lookUp(jndiName).or(() -> lookUp("java:" + jndiName));
      if (bound.isPresent()) {
        return bound.get();
      }
    } else {
      var _ = lookUp(DEFAULT_JNDI_NAME); // Open Liberty creates a factory at its first lookup.
    }
    List<ContainerConnectionFactory> matches =
        listFactories().stream()
            .filter(factory -> !factory.isStopped())
            .filter(factory -> factory.jndiName().equals(Optional.ofNullable(jndiName)))
            .filter(factory -> factory.computeSettingsDigest().equals(settingsDigest))
            .toList();
    if (!matches.isEmpty() && matches.stream().allMatch(matches.getFirst()::hasSamePool)) {
      return matches.getFirst();
    }
    throw new RedisException(
        INVALID_SETTINGS,
        false,
        jndiName != null
            ? "a deserialized Redis connection factory needs the JNDI name \"%s\", which is not bound"
                .formatted(jndiName)
            : "a deserialized Redis connection factory has no JNDI name, and its settings do not"
                + " match exactly one active factory. Use @Inject @RedisFactory, not @Resource.");
  }

  private static List<ContainerConnectionFactory> listFactories() {
    synchronized (FACTORY_IDS) {
      return List.copyOf(FACTORY_IDS.keySet());
    }
  }

  /** The name comes from a stream, so a URL such as ldap://host must not reach JNDI. */
  @SuppressWarnings("BanJNDI")
  private static Optional<ContainerConnectionFactory> lookUp(String name) {
    if (name.replaceFirst("^java:", "").contains(":")) {
      return Optional.empty();
    }
    try {
      return InitialContext.doLookup(name) instanceof ContainerConnectionFactory factory
          ? Optional.of(factory)
          : Optional.empty();
    } catch (NamingException _) {
      return Optional.empty();
    }
  }
}
