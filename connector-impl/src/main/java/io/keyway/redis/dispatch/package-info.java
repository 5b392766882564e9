/** Sends one connection's requests to a shared or leased socket, in order. */
@NullMarked
package io.keyway.redis.dispatch;

import org.jspecify.annotations.NullMarked;
