package io.keyway.redis.jcache.cdi;

import jakarta.annotation.Priority;
import jakarta.inject.Inject;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Runs a method's cache operations. Its priority puts it inside the method's transaction and inside
 * the application's interceptors, so that a cache hit cannot bypass an authorization check.
 */
@Interceptor
@CacheOperation
@Priority(Interceptor.Priority.LIBRARY_AFTER)
public class CacheInterceptor implements Serializable {
  private static final long serialVersionUID = 1L;

  @SuppressWarnings("NullAway.Init")
  @Inject
  private CachedMethods methods;

  @AroundInvoke
  public @Nullable Object intercept(InvocationContext invocation) throws Exception {
    return methods.invoke(invocation);
  }
}
