package io.keyway.redis.cdi.coordination;

import io.keyway.redis.cdi.RunOnce;
import jakarta.annotation.Priority;
import jakarta.inject.Inject;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.AroundTimeout;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Its priority puts it before the other interceptors of libraries and the application. */
@RunOnce
@Interceptor
@Priority(Interceptor.Priority.LIBRARY_BEFORE + 10)
class RunOnceInterceptor implements Serializable {
  private static final long serialVersionUID = 1L;

  @SuppressWarnings("NullAway.Init")
  @Inject
  private Coordinator coordinator;

  @AroundTimeout
  @Nullable Object aroundTimeout(InvocationContext invocation) throws Exception {
    return coordinator.getJob(BeanMethod.of(invocation)).runIfDue(invocation);
  }

  @AroundInvoke
  @Nullable Object aroundInvoke(InvocationContext invocation) throws Exception {
    return coordinator.getJob(BeanMethod.of(invocation)).runUnscheduled(invocation);
  }
}
