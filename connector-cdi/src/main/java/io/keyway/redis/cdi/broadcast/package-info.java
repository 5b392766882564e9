/** The implementation of {@link io.keyway.redis.cdi.Broadcast}. Applications do not use it. */
@NullMarked
package io.keyway.redis.cdi.broadcast;

import org.jspecify.annotations.NullMarked;
