package io.keyway.redis.jca.outbound;

import static java.util.Objects.requireNonNullElse;

import io.keyway.redis.config.Settings;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.security.PasswordCredential;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/**
 * The credentials of a connection.
 *
 * @param password null only in {@link #CONFIGURED}
 */
record Login(@Nullable String username, @Nullable String password)
    implements ConnectionRequestInfo {
  /**
   * The login in the factory's settings. Requests name it and never pass null, which WildFly
   * replaces with the first request that the pool saw, whoever made it.
   */
  static final Login CONFIGURED = new Login(null, null);

  /**
   * The user name by which a container's credential stands for {@link #CONFIGURED}. WildFly
   * recovers no XA branch without a credential, even if Redis needs none.
   */
  private static final String CONFIGURED_USERNAME = "keyway-configured";

  /** Returns the caller's own login, or else the container's, or else the configured one. */
  static Login resolve(
      RedisManagedConnectionFactory factory,
      @Nullable Subject subject,
      @Nullable ConnectionRequestInfo request) {
    if (request instanceof Login explicit && explicit.password != null) {
      return explicit;
    }
    if (subject != null) {
      for (PasswordCredential credential :
          subject.getPrivateCredentials(PasswordCredential.class)) {
        ManagedConnectionFactory targetFactory = credential.getManagedConnectionFactory();
        if (targetFactory == null || targetFactory.equals(factory)) {
          Login login = new Login(credential.getUserName(), new String(credential.getPassword()));
          return CONFIGURED_USERNAME.equals(login.username) || login.matchesPropertiesOf(factory)
              ? CONFIGURED
              : login;
        }
      }
    }
    return CONFIGURED;
  }

  /** Returns whether {@code subject} has the credential that WildFly's recovery is given. */
  static boolean isRecoverySubject(@Nullable Subject subject) {
    return subject != null
        && subject.getPrivateCredentials(PasswordCredential.class).stream()
            .anyMatch(credential -> CONFIGURED_USERNAME.equals(credential.getUserName()));
  }

  /**
   * GlassFish and Payara always make a credential of these two properties, even where they are not
   * set. It must not override a login in the URL, or a password file.
   */
  private boolean matchesPropertiesOf(RedisManagedConnectionFactory factory) {
    return equalsNullAsEmpty(username, factory.getUsername())
        && equalsNullAsEmpty(password, factory.getPassword());
  }

  private static boolean equalsNullAsEmpty(@Nullable String credential, @Nullable String property) {
    return requireNonNullElse(credential, "").equals(requireNonNullElse(property, ""));
  }

  Settings applyTo(Settings settings) {
    return password == null ? settings : settings.withLogin(username, password);
  }

  /** Containers log their requests, so this leaves the password out. */
  @Override
  public String toString() {
    return password == null ? "Login[as configured]" : "Login[" + username + "]";
  }
}
