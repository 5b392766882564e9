package io.keyway.redis.cdi;

import static java.lang.annotation.ElementType.FIELD;
import static java.lang.annotation.ElementType.METHOD;
import static java.lang.annotation.ElementType.PARAMETER;
import static java.lang.annotation.RetentionPolicy.RUNTIME;

import jakarta.enterprise.util.AnnotationLiteral;
import jakarta.enterprise.util.Nonbinding;
import jakarta.inject.Qualifier;
import java.lang.annotation.Documented;
import java.lang.annotation.Retention;
import java.lang.annotation.Target;

/**
 * Chooses a connection factory by its JNDI name. Without it, the default factory is injected.
 *
 * <pre>{@code
 * @Inject @RedisFactory("java:/eis/sessions") Redis sessions;
 * }</pre>
 */
@Qualifier
@Documented
@Retention(RUNTIME)
@Target({FIELD, METHOD, PARAMETER})
public @interface RedisFactory {
  /** The default factory's name. WildFly also binds it as {@code java:/eis/redis}. */
  String DEFAULT = "eis/redis";

  /** Returns the factory's JNDI name. */
  @Nonbinding
  String value();

  /** The qualifier as an object, to choose a factory at run time with {@code Instance.select}. */
  final class Literal extends AnnotationLiteral<RedisFactory> implements RedisFactory {
    private static final long serialVersionUID = 1L;

    /** The JNDI name. */
    private final String value;

    private Literal(String value) {
      this.value = value;
    }

    /** Returns the qualifier for this JNDI name, which must never come from a request. */
    public static Literal of(String jndiName) {
      return new Literal(jndiName);
    }

    @Override
    public String value() {
      return value;
    }
  }
}
