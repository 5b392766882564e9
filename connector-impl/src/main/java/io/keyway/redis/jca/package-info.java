/**
 * The resource adapter: it owns the clients, and runs applications' callbacks on the container's
 * threads.
 */
@NullMarked
package io.keyway.redis.jca;

import org.jspecify.annotations.NullMarked;
