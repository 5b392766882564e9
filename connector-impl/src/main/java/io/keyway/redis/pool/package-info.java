/** The sockets to one server: the shared ones, and the leases with their RESET. */
@NullMarked
package io.keyway.redis.pool;

import org.jspecify.annotations.NullMarked;
