package io.keyway.redis.jcache.cdi;

import io.keyway.redis.jcache.internal.Unwrapping;
import jakarta.interceptor.InvocationContext;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.IntStream;
import javax.cache.annotation.CacheInvocationParameter;
import javax.cache.annotation.CacheKeyInvocationContext;
import org.jspecify.annotations.Nullable;

/** One call of an annotated method, as resolvers and key generators see it. */
record CacheInvocation<A extends Annotation>(MethodDetails<A> details, InvocationContext context)
    implements CacheKeyInvocationContext<A> {
  @Override
  public CacheInvocationParameter[] getKeyParameters() {
    return createParameters(Arrays.stream(details.keyIndexes));
  }

  @Override
  public @Nullable CacheInvocationParameter getValueParameter() {
    return details.valueIndex < 0 ? null : new Parameter(context, details.valueIndex);
  }

  @Override
  public CacheInvocationParameter[] getAllParameters() {
    return createParameters(IntStream.range(0, getMethod().getParameterCount()));
  }

  private CacheInvocationParameter[] createParameters(IntStream indexes) {
    return indexes
        .mapToObj(index -> new Parameter(context, index))
        .toArray(CacheInvocationParameter[]::new);
  }

  @Override
  public Object getTarget() {
    return context.getTarget();
  }

  @Override
  public <T> T unwrap(Class<T> type) {
    return Unwrapping.unwrap(type.isInstance(this) ? this : context, type);
  }

  @Override
  public Method getMethod() {
    return details.getMethod();
  }

  @Override
  public Set<Annotation> getAnnotations() {
    return details.getAnnotations();
  }

  @Override
  public A getCacheAnnotation() {
    return details.getCacheAnnotation();
  }

  @Override
  public String getCacheName() {
    return details.getCacheName();
  }

  private record Parameter(InvocationContext context, int index)
      implements CacheInvocationParameter {
    @Override
    public Class<?> getRawType() {
      return context.getMethod().getParameterTypes()[index];
    }

    @Override
    public @Nullable Object getValue() {
      return context.getParameters()[index];
    }

    @Override
    public Set<Annotation> getAnnotations() {
      return Set.of(context.getMethod().getParameterAnnotations()[index]);
    }

    @Override
    public int getParameterPosition() {
      return index;
    }
  }
}
