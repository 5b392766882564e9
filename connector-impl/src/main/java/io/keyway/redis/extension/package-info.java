/** The implementation of the extension SPI, for the container's factory and the standalone one. */
@NullMarked
package io.keyway.redis.extension;

import org.jspecify.annotations.NullMarked;
