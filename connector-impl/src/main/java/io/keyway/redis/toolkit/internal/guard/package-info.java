/** The once-only guard. */
@NullMarked
package io.keyway.redis.toolkit.internal.guard;

import org.jspecify.annotations.NullMarked;
