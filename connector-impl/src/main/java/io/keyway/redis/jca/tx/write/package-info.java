/** A transaction's buffered writes, and what all levels need to apply them. */
@NullMarked
package io.keyway.redis.jca.tx.write;

import org.jspecify.annotations.NullMarked;
