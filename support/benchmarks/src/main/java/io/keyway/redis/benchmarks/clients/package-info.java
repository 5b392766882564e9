/** Each client behind one interface: Keyway on its defaults, the peers set up for speed. */
@NullMarked
package io.keyway.redis.benchmarks.clients;

import org.jspecify.annotations.NullMarked;
