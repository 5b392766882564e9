/** The JCache annotations for CDI beans and EJBs. It is not API. */
@NullMarked
package io.keyway.redis.jcache.cdi;

import org.jspecify.annotations.NullMarked;
