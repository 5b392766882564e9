/**
 * Writes that commit and roll back with Jakarta Transactions. Each transaction has a {@link
 * io.keyway.redis.jca.tx.write.WriteBuffer} for each factory and login that it uses, and the three
 * levels differ only in what completes it: a synchronization, a local transaction or an XA
 * resource.
 */
@NullMarked
package io.keyway.redis.jca.tx;

import org.jspecify.annotations.NullMarked;
