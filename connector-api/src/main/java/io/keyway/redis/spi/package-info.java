/**
 * Interfaces for Keyway's implementation and for extensions, which start at {@link
 * io.keyway.redis.spi.ExtensionContext}. Applications do not need them.
 */
@NullMarked
package io.keyway.redis.spi;

import org.jspecify.annotations.NullMarked;
