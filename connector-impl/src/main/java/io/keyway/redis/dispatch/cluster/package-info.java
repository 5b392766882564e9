/** Splits requests by slot, sends them to cluster nodes and follows redirects. */
@NullMarked
package io.keyway.redis.dispatch.cluster;

import org.jspecify.annotations.NullMarked;
