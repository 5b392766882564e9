/** The cache engine's regions, which the second-level cache uses. Start at {@code Membership}. */
@NullMarked
package io.keyway.redis.toolkit.internal.cache.region;

import org.jspecify.annotations.NullMarked;
