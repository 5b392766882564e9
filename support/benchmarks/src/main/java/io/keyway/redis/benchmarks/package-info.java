/**
 * Compares Keyway with other clients. {@code Rows} lists the work and the targets, and {@code
 * ClientVariant} the clients. A {@code Comparison} runs them in rotation, each in a {@code Worker}
 * JVM of its own.
 */
@NullMarked
package io.keyway.redis.benchmarks;

import org.jspecify.annotations.NullMarked;
