/** The client for use without a container. */
@NullMarked
package io.keyway.redis.standalone;

import org.jspecify.annotations.NullMarked;
