/**
 * Connections for applications. The container pools managed connections, which own no socket: each
 * only refers to the client of its login, and hands out handles on it.
 */
@NullMarked
package io.keyway.redis.jca.outbound;

import org.jspecify.annotations.NullMarked;
