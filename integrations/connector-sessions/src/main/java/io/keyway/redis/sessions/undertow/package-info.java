/** Connects the session store to WildFly's Undertow. It is not for applications. */
@NullMarked
package io.keyway.redis.sessions.undertow;

import org.jspecify.annotations.NullMarked;
