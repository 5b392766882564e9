/** Applies the writes that follow a commit exactly once, from a retry queue. */
@NullMarked
package io.keyway.redis.jca.tx.queue;

import org.jspecify.annotations.NullMarked;
