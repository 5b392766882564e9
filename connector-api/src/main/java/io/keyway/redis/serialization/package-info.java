/** A codec for {@link java.io.Serializable} values, behind a deserialization filter. */
@NullMarked
package io.keyway.redis.serialization;

import org.jspecify.annotations.NullMarked;
