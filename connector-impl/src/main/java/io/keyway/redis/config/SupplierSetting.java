package io.keyway.redis.config;

import io.keyway.redis.CredentialsSupplier;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;

/**
 * The value of {@code credentialsSupplier}: a class, or an object that was passed in code.
 *
 * @param instance null if {@code type} is to be instantiated
 */
public record SupplierSetting(
    Class<? extends CredentialsSupplier> type, @Nullable CredentialsSupplier instance) {

  /**
   * Finds the class through Keyway's own loader. The caller's would make the result depend on which
   * application called first, and keep that one from being unloaded.
   */
  static SupplierSetting parse(String name) {
    Class<?> type;
    try {
      type = Class.forName(name, false, SupplierSetting.class.getClassLoader());
    } catch (ClassNotFoundException _) {
      throw new ValueParsers.InvalidValueException(
          "must be the full name of a class that Keyway can load. In a server, add its jar to"
              + " redis.rar: an application's classes are not visible");
    } catch (LinkageError e) {
      throw new ValueParsers.InvalidValueException("names a class that cannot be loaded: " + e);
    }
    if (!CredentialsSupplier.class.isAssignableFrom(type) || !isInstantiable(type)) {
      throw new ValueParsers.InvalidValueException(
          "must name a public class that implements "
              + CredentialsSupplier.class.getName()
              + " and has a public constructor without parameters");
    }
    return new SupplierSetting(type.asSubclass(CredentialsSupplier.class), null);
  }

  private static boolean isInstantiable(Class<?> type) {
    try {
      var _ = type.getConstructor();
      return Modifier.isPublic(type.getModifiers()) && !Modifier.isAbstract(type.getModifiers());
    } catch (NoSuchMethodException _) {
      return false;
    }
  }

  /** Returns the supplier. This may run its constructor, and so block. */
  public CredentialsSupplier create() throws ReflectiveOperationException {
    return instance != null ? instance : type.getConstructor().newInstance();
  }

  /** Names the class alone, since the object may show a secret. */
  @Override
  public String toString() {
    return type.getName();
  }
}
