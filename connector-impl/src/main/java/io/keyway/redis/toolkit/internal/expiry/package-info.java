/** The expiry of locks and claims, whose keys have no TTL. */
@NullMarked
package io.keyway.redis.toolkit.internal.expiry;

import org.jspecify.annotations.NullMarked;
