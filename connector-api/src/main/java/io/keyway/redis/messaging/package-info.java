/** Typed messages, what message-driven beans implement and receive, and delayed messages. */
@NullMarked
package io.keyway.redis.messaging;

import org.jspecify.annotations.NullMarked;
