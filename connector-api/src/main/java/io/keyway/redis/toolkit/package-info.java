/**
 * Locks, rate limiters, once-only guards and caches. Start at {@link
 * io.keyway.redis.toolkit.Toolkit}.
 */
@NullMarked
package io.keyway.redis.toolkit;

import org.jspecify.annotations.NullMarked;
