/** What depends on a particular application server or transaction manager. */
@NullMarked
package io.keyway.redis.jca.tx.server;

import org.jspecify.annotations.NullMarked;
