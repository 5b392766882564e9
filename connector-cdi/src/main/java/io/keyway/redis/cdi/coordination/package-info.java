/**
 * The implementation of {@code RunOnce}, {@code RateLimit} and {@code Locked}. Its beans must load
 * on a server without Enterprise Beans or REST, so their signatures use no type of those.
 */
@NullMarked
package io.keyway.redis.cdi.coordination;

import org.jspecify.annotations.NullMarked;
