/** HTTP sessions in Redis. */
@NullMarked
package io.keyway.redis.sessions;

import org.jspecify.annotations.NullMarked;
