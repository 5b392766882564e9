package io.keyway.redis.commands;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** A test of {@link CommandCases}, with the first version of each server that can pass it. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@interface Case {
  String redis() default "6.2";

  String valkey() default "7.2";

  /** Why it cannot pass on a cluster, if it cannot. */
  String notOnCluster() default "";
}
