/** The cache-aside implementation. */
@NullMarked
package io.keyway.redis.toolkit.internal.cache;

import org.jspecify.annotations.NullMarked;
