/** A JCache provider, and the JCache annotations for CDI beans and EJBs. */
@NullMarked
package io.keyway.redis.jcache;

import org.jspecify.annotations.NullMarked;
