/** Key names, owner tokens and argument checks that the toolkit's parts share. */
@NullMarked
package io.keyway.redis.toolkit.internal.keys;

import org.jspecify.annotations.NullMarked;
