/** The records of XA branches in Redis, and their state transitions. */
@NullMarked
package io.keyway.redis.jca.tx.xa;

import org.jspecify.annotations.NullMarked;
