package io.keyway.redis.cdi;

import static java.lang.annotation.ElementType.FIELD;
import static java.lang.annotation.ElementType.METHOD;
import static java.lang.annotation.ElementType.PARAMETER;
import static java.lang.annotation.RetentionPolicy.RUNTIME;

import jakarta.enterprise.util.Nonbinding;
import jakarta.inject.Qualifier;
import java.lang.annotation.Documented;
import java.lang.annotation.Retention;
import java.lang.annotation.Target;

/**
 * Names the stream of an injected {@link io.keyway.redis.messaging.MessageSender}, whose payloads
 * are encoded by a {@link MessageCodec}.
 *
 * <pre>
 * &#64;Inject &#64;RedisStream("attempts") MessageSender&lt;Attempt&gt; attempts;
 * </pre>
 */
@Qualifier
@Documented
@Retention(RUNTIME)
@Target({FIELD, METHOD, PARAMETER})
public @interface RedisStream {
  /** The JNDI name of the second default factory, which has {@code transactionLevel=xa}. */
  String DEFAULT_FACTORY = "eis/redis-messaging";

  /** Returns the stream's name, without the namespace. */
  @Nonbinding
  String value();

  /** Returns the JNDI name of the factory that sends. */
  @Nonbinding
  String connectionFactory() default DEFAULT_FACTORY;
}
