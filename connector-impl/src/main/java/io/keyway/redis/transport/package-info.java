/** One socket and the event loop under it: connecting, batching, pairing replies, deadlines. */
@NullMarked
package io.keyway.redis.transport;

import org.jspecify.annotations.NullMarked;
