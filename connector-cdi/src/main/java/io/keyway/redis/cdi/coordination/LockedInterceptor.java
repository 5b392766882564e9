package io.keyway.redis.cdi.coordination;

import io.keyway.redis.cdi.Locked;
import jakarta.annotation.Priority;
import jakarta.inject.Inject;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.AroundTimeout;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Its priority puts it inside the transaction, which therefore defers the release. */
@Locked
@Interceptor
@Priority(Interceptor.Priority.LIBRARY_BEFORE + 20)
class LockedInterceptor implements Serializable {
  private static final long serialVersionUID = 1L;

  @SuppressWarnings("NullAway.Init")
  @Inject
  private Coordinator coordinator;

  @AroundInvoke
  @Nullable Object aroundInvoke(InvocationContext invocation) throws Exception {
    return coordinator.proceedLocked(invocation);
  }

  @AroundTimeout
  @Nullable Object aroundTimeout(InvocationContext invocation) throws Exception {
    return aroundInvoke(invocation);
  }
}
