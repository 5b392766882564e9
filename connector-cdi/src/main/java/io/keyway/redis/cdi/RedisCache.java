package io.keyway.redis.cdi;

import static java.lang.annotation.ElementType.FIELD;
import static java.lang.annotation.ElementType.METHOD;
import static java.lang.annotation.ElementType.PARAMETER;
import static java.lang.annotation.RetentionPolicy.RUNTIME;

import io.keyway.redis.toolkit.Cache;
import io.keyway.redis.toolkit.Toolkit;
import io.keyway.redis.toolkit.TypedCache;
import jakarta.enterprise.util.Nonbinding;
import jakarta.inject.Qualifier;
import java.lang.annotation.Documented;
import java.lang.annotation.Retention;
import java.lang.annotation.Target;

/**
 * Names an injected {@link Cache} or {@link TypedCache}, which is serializable. Its codec follows
 * from the value type, and its options from the application's settings, such as {@code
 * keyway.cache.products.ttl}.
 *
 * <pre>
 * &#64;Inject &#64;RedisCache("products") TypedCache&lt;Long, Product&gt; products;
 * </pre>
 */
@Qualifier
@Documented
@Retention(RUNTIME)
@Target({FIELD, METHOD, PARAMETER})
public @interface RedisCache {
  /** Returns the cache's name, as {@link Toolkit#cache} takes it. */
  @Nonbinding
  String value();

  /** Returns the factory's JNDI name. */
  @Nonbinding
  String connectionFactory() default RedisFactory.DEFAULT;
}
