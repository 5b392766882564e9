package io.keyway.redis.it.harness;

import java.net.URI;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that the tests need of a server and that differs between servers. The system property {@code
 * keyway.server} names the implementation, which is constructed with the server's directory.
 */
public interface ApplicationServer {
  /** Without the last flag, soft caches keep a class loader until memory runs short. */
  String JAVA_OPTIONS = "-Xmx768m -XX:TieredStopAtLevel=1 -XX:SoftRefLRUPolicyMSPerMB=0";

  /** Returns the properties that make Arquillian start the server on free loopback ports. */
  Map<String, String> arquillianProperties();

  /** Returns the address that web applications are under, ending in a slash. */
  URI address();

  /** Deploys the built redis.rar with its default factory, or throws as {@link #deploy} does. */
  void deployAdapter();

  /** Undeploys redis.rar. */
  void undeployAdapter();

  /** Deploys an archive, or throws {@link IllegalStateException} with the server's reason. */
  void deploy(String name, byte[] archive);

  /** Undeploys and removes an archive. */
  void undeploy(String name);

  /** Returns whether the server itself releases the class loaders of undeployed archives. */
  default boolean releasesClassLoaders() {
    return true;
  }

  /** Sets a system property of the server, or removes it. */
  void setSystemProperty(String name, @Nullable String value);

  /** Defines a factory, which starts with the next deployment of redis.rar. */
  void addFactory(String jndiName, Map<String, String> properties);

  /** As {@link #addFactory(String, Map)}, with a login that the container manages. */
  void addFactory(String jndiName, Map<String, String> properties, String user, String password);

  /** Makes redis.rar the adapter of message-driven beans that name none. */
  void enableMessageDrivenBeans();

  /** Returns what the server has logged in this run. */
  String log();
}
