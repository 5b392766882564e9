package io.keyway.redis.cdi;

import static java.lang.annotation.ElementType.METHOD;
import static java.lang.annotation.ElementType.TYPE;
import static java.lang.annotation.RetentionPolicy.RUNTIME;

import jakarta.enterprise.util.Nonbinding;
import jakarta.interceptor.InterceptorBinding;
import java.lang.annotation.Documented;
import java.lang.annotation.Retention;
import java.lang.annotation.Target;

/**
 * Runs an enterprise bean's timer method on one node for each scheduled time, and never on two
 * nodes at once. The other nodes skip the timeout. Timers with different infos are separate jobs.
 *
 * <pre>
 * &#64;RunOnce
 * &#64;Schedule(hour = "2", timezone = "UTC", persistent = false)
 * void sendInvoices() { ... }
 * </pre>
 *
 * <p>The setting {@code keyway.runOnce.NAME.leaseTime} overrides the attribute.
 */
@InterceptorBinding
@Documented
@Retention(RUNTIME)
@Target({METHOD, TYPE})
public @interface RunOnce {
  /**
   * Returns the job's name, unique in the application. The default is {@code package.Class.method}.
   */
  @Nonbinding
  String value() default "";

  /** Returns how long a run whose node has crashed blocks the following runs. */
  @Nonbinding
  String leaseTime() default "30s";

  /** Returns the factory's JNDI name. */
  @Nonbinding
  String connectionFactory() default RedisFactory.DEFAULT;
}
