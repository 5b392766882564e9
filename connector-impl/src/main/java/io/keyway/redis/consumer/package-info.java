/** Delivers streams and channels to message-driven beans, independently of the container. */
@NullMarked
package io.keyway.redis.consumer;

import org.jspecify.annotations.NullMarked;
