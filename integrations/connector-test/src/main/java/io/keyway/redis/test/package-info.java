/** A JUnit extension that runs beans against a Redis server of their own. */
@NullMarked
package io.keyway.redis.test;

import org.jspecify.annotations.NullMarked;
