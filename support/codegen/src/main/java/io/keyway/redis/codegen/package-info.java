/** Generates the typed command interfaces and the factory properties from their definitions. */
@NullMarked
package io.keyway.redis.codegen;

import org.jspecify.annotations.NullMarked;
