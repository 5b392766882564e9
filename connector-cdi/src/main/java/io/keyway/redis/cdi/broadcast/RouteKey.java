package io.keyway.redis.cdi.broadcast;

import static java.lang.annotation.RetentionPolicy.RUNTIME;

import jakarta.enterprise.util.AnnotationLiteral;
import jakarta.enterprise.util.Nonbinding;
import jakarta.inject.Qualifier;
import java.lang.annotation.Retention;

/** Passes the key of its {@link Route} from a rewritten injection point to the producer. */
@Qualifier
@Retention(RUNTIME)
@interface RouteKey {
  @Nonbinding
  String value();

  /** The qualifier as an object. */
  final class Literal extends AnnotationLiteral<RouteKey> implements RouteKey {
    private static final long serialVersionUID = 1L;

    private final String value;

    Literal(String value) {
      this.value = value;
    }

    @Override
    public String value() {
      return value;
    }
  }
}
