/** Value types and helpers that depend on no other implementation package. */
@NullMarked
package io.keyway.redis.util;

import org.jspecify.annotations.NullMarked;
