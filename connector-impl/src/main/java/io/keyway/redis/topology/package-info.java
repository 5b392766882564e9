/** Selects the server for a command: standalone, Sentinel or Cluster. */
@NullMarked
package io.keyway.redis.topology;

import org.jspecify.annotations.NullMarked;
