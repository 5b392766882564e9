/** Exposes metrics as MBeans on any server, and as WildFly statistics. */
@NullMarked
package io.keyway.redis.jca.monitor;

import org.jspecify.annotations.NullMarked;
