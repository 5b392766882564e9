/** Runs tasks and application callbacks on the container's work manager. */
@NullMarked
package io.keyway.redis.jca.work;

import org.jspecify.annotations.NullMarked;
