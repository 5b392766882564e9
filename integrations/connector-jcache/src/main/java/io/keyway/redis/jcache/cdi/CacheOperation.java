package io.keyway.redis.jcache.cdi;

import jakarta.enterprise.util.AnnotationLiteral;
import jakarta.interceptor.InterceptorBinding;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Binds the {@link CacheInterceptor}. JCache's annotations cannot be bindings themselves: their
 * members have {@code javax.enterprise.util.Nonbinding}, which Jakarta CDI ignores.
 */
@InterceptorBinding
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface CacheOperation {
  /** The annotation's instance. */
  final class Literal extends AnnotationLiteral<CacheOperation> implements CacheOperation {
    private static final long serialVersionUID = 1L;
  }
}
