/** The toolkit's implementation. It reaches the client only through the public API and SPI. */
@NullMarked
package io.keyway.redis.toolkit.internal;

import org.jspecify.annotations.NullMarked;
