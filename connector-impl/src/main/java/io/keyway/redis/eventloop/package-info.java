/** The event loop and the threads that clients share. */
@NullMarked
package io.keyway.redis.eventloop;

import org.jspecify.annotations.NullMarked;
