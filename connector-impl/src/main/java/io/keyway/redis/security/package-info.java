/** Loads and refreshes credentials and TLS contexts. */
@NullMarked
package io.keyway.redis.security;

import org.jspecify.annotations.NullMarked;
