package io.keyway.redis.it.jobs;

import io.keyway.redis.Redis;
import jakarta.annotation.Priority;
import jakarta.ejb.Timer;
import jakarta.inject.Inject;
import jakarta.interceptor.AroundTimeout;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Reads a timer's next timeout just before Keyway's interceptor does, since WildFly advances it
 * while a slow method runs. It drops the first timeout of a timer that fires each second, which the
 * startup delays. For the other timers it records each timeout that was run or skipped.
 */
@SuppressWarnings("JavaUtilDate")
@Interceptor
@NextTimeoutInterceptor.Binding
@Priority(Interceptor.Priority.LIBRARY_BEFORE)
public class NextTimeoutInterceptor {
  /** Servers differ in whether {@code Interceptors} precedes a binding. */
  @InterceptorBinding
  @Retention(RetentionPolicy.RUNTIME)
  public @interface Binding {}

  static final ScopedValue<String> NEXT_MILLIS = ScopedValue.newInstance();

  private static final Set<String> STARTED_METHODS = ConcurrentHashMap.newKeySet();

  @Inject Redis redis;

  @AroundTimeout
  Object readNextTimeout(InvocationContext invocation) throws Exception {
    Timer timer = (Timer) invocation.getTimer();
    String info = String.valueOf(timer.getInfo());
    if (Set.of("single", "daily").contains(info)) {
      Object result = ScopedValue.where(NEXT_MILLIS, "0").call(invocation::proceed);
      redis.rpush("ticks:delivered-" + info, "0");
      return result;
    } else if (STARTED_METHODS.add(invocation.getMethod().getName())) {
      return null;
    }
    long nextMillis = timer.getNextTimeout().getTime();
    return ScopedValue.where(NEXT_MILLIS, Long.toString(nextMillis)).call(invocation::proceed);
  }
}
