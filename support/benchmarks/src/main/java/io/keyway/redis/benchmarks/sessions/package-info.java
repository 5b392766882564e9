/** The session rows: their two WildFly nodes, the application, and its HTTP client. */
@NullMarked
package io.keyway.redis.benchmarks.sessions;

import org.jspecify.annotations.NullMarked;
