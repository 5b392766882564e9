/** Connections as applications see them: routing, pipelines, transactions and futures. */
@NullMarked
package io.keyway.redis.client;

import org.jspecify.annotations.NullMarked;
