/** Sockets in subscriber mode, and their heartbeats. */
@NullMarked
package io.keyway.redis.transport.subscriber;

import org.jspecify.annotations.NullMarked;
