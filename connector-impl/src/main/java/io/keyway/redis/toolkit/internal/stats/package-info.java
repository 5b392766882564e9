/** The counters of caches, and their MBeans. */
@NullMarked
package io.keyway.redis.toolkit.internal.stats;

import org.jspecify.annotations.NullMarked;
