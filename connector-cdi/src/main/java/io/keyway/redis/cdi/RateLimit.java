package io.keyway.redis.cdi;

import static java.lang.annotation.ElementType.METHOD;
import static java.lang.annotation.ElementType.TYPE;
import static java.lang.annotation.RetentionPolicy.RUNTIME;

import jakarta.ws.rs.container.ContainerRequestContext;
import java.lang.annotation.Documented;
import java.lang.annotation.Retention;
import java.lang.annotation.Target;
import org.jspecify.annotations.Nullable;

/**
 * Limits the requests to a REST resource method, across all nodes of the application. A request
 * above the limit gets HTTP 429 with {@code Retry-After}. On a class, it is one limit for all
 * resource methods that have none of their own.
 *
 * <pre>
 * &#64;POST
 * &#64;RateLimit(limit = 5, period = "1m")
 * public Response placeOrder(Order order) { ... }
 * </pre>
 *
 * <p>The settings {@code keyway.rateLimit.NAME.limit}, {@code .period}, {@code .timeout} and {@code
 * .failOpen} override the attributes.
 */
@Documented
@Retention(RUNTIME)
@Target({METHOD, TYPE})
public @interface RateLimit {
  /**
   * Returns the limit's name, which resources can share. The default is {@code
   * package.Class.method}, or {@code package.Class}.
   */
  String name() default "";

  /** Returns the number of requests that each client may make in a period. */
  int limit();

  /** Returns the period, such as {@code 1s}, {@code 15m} or {@code 1d}. */
  String period();

  /** Returns what identifies a client that has no {@link #key}. */
  Per per() default Per.CALLER;

  /**
   * Returns the resolver of a client's key: a CDI bean, or a class with a public no-argument
   * constructor.
   */
  Class<? extends KeyResolver> key() default KeyResolver.class;

  /** Returns how requests are counted. */
  Algorithm algorithm() default Algorithm.SLIDING_WINDOW;

  /** Returns how long a request waits for Redis. */
  String timeout() default "500ms";

  /** Returns whether requests pass when Redis fails. Otherwise they get HTTP 503. */
  boolean failOpen() default true;

  /** Returns the factory's JNDI name. */
  String connectionFactory() default RedisFactory.DEFAULT;

  /** What identifies a client. */
  enum Per {
    /** The authenticated principal's name, or else the {@link #ADDRESS}. */
    CALLER,
    /** The remote address that the server reports; for IPv6, its /64 prefix. No header is read. */
    ADDRESS,
    /** Nothing: all clients share one limit. */
    APPLICATION
  }

  /** The limiters of the toolkit. */
  enum Algorithm {
    /** At most {@code limit} requests in any period. The limit is at most 10,000. */
    SLIDING_WINDOW,
    /** A burst of {@code limit} requests, and then {@code limit} per period, evenly. */
    TOKEN_BUCKET
  }

  /** Chooses the key that a request counts against. It must be thread-safe. */
  @FunctionalInterface
  interface KeyResolver {
    /** Returns the key, or null to apply {@link RateLimit#per}. */
    @Nullable String resolveKey(ContainerRequestContext request);
  }
}
