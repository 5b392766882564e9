/**
 * The command table: which commands may share a socket, write or block, and where their keys are.
 */
@NullMarked
package io.keyway.redis.routing;

import org.jspecify.annotations.NullMarked;
