/** The shop's REST endpoints. A request that fails is answered with an {@code ErrorBody}. */
@NullMarked
package io.keyway.redis.sample.rest;

import org.jspecify.annotations.NullMarked;
