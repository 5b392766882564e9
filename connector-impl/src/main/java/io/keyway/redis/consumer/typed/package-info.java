/** Decodes typed messages for their listeners, in a container or without one. */
@NullMarked
package io.keyway.redis.consumer.typed;

import org.jspecify.annotations.NullMarked;
