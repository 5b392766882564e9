/** Hibernate's second-level cache in Redis. */
@NullMarked
package io.keyway.redis.jpa;

import org.jspecify.annotations.NullMarked;
