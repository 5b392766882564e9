package io.keyway.redis.cdi;

import static java.lang.annotation.ElementType.FIELD;
import static java.lang.annotation.ElementType.PARAMETER;
import static java.lang.annotation.RetentionPolicy.RUNTIME;

import jakarta.inject.Qualifier;
import java.lang.annotation.Documented;
import java.lang.annotation.Retention;
import java.lang.annotation.Target;

/**
 * Qualifies an injected {@code Event} whose events reach the application's observers on every
 * server, the firing one included: after the transaction has committed, and at most once.
 *
 * <pre>
 * &#64;Inject &#64;Broadcast Event&lt;PriceChanged&gt; prices;
 *
 * void evict(&#64;Observes PriceChanged event) { ... }
 * </pre>
 *
 * <p>Events are encoded by {@link MessageCodec}, and have the injection point's qualifiers. {@link
 * RedisFactory} chooses another factory than the default.
 */
@Qualifier
@Documented
@Retention(RUNTIME)
@Target({FIELD, PARAMETER})
public @interface Broadcast {}
