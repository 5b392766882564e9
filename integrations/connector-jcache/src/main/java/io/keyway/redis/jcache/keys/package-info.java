/** The canonical encoding of cache keys. It is not API. */
@NullMarked
package io.keyway.redis.jcache.keys;

import org.jspecify.annotations.NullMarked;
