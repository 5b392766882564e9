/** The distributed lock: acquisition, waiting and renewal. */
@NullMarked
package io.keyway.redis.toolkit.internal.lock;

import org.jspecify.annotations.NullMarked;
