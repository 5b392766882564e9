/** Stores sessions in Redis, without a servlet container. It is not for applications. */
@NullMarked
package io.keyway.redis.sessions.store;

import org.jspecify.annotations.NullMarked;
