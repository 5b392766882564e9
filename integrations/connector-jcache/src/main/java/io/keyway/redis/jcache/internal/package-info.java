/** The provider's implementation. It is not API, and uses no Jakarta class. */
@NullMarked
package io.keyway.redis.jcache.internal;

import org.jspecify.annotations.NullMarked;
