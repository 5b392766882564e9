package io.keyway.redis.cdi;

import static java.lang.annotation.ElementType.METHOD;
import static java.lang.annotation.ElementType.PARAMETER;
import static java.lang.annotation.ElementType.TYPE;
import static java.lang.annotation.RetentionPolicy.RUNTIME;

import jakarta.enterprise.util.Nonbinding;
import jakarta.interceptor.InterceptorBinding;
import java.lang.annotation.Documented;
import java.lang.annotation.Retention;
import java.lang.annotation.Target;

/**
 * Runs a bean's method under a lock that all nodes of the application share. In a Jakarta
 * transaction the lock is held until that has completed. A thread that holds the lock through this
 * annotation can enter again.
 *
 * <pre>
 * &#64;Locked("account")
 * public void withdraw(&#64;Locked.Key long accountId, long cents) { ... }
 * </pre>
 *
 * <p>The settings {@code keyway.locked.NAME.maxWait} and {@code .leaseTime} override the
 * attributes.
 */
@InterceptorBinding
@Documented
@Retention(RUNTIME)
@Target({METHOD, TYPE})
public @interface Locked {
  /**
   * Returns the lock's name, which methods can share. The default is {@code package.Class.method}.
   */
  @Nonbinding
  String value() default "";

  /** Returns how long a call waits for the lock, before it throws {@code TIMEOUT}. It may be 0s. */
  @Nonbinding
  String maxWait() default "10s";

  /** Returns how long the lock outlives a node that has crashed. */
  @Nonbinding
  String leaseTime() default "30s";

  /** Returns the factory's JNDI name. */
  @Nonbinding
  String connectionFactory() default RedisFactory.DEFAULT;

  /**
   * Marks a parameter whose value selects the lock. Without any, all calls share one lock. Its type
   * must be a primitive or its wrapper, {@code String}, {@code BigInteger}, {@code BigDecimal},
   * {@code UUID}, an enum, a date or time of {@code java.time}, or a record of these.
   */
  @Documented
  @Retention(RUNTIME)
  @Target(PARAMETER)
  @interface Key {}
}
