package io.keyway.redis.serialization;

import static java.util.stream.Collectors.joining;

import java.io.ObjectInputFilter;
import java.io.ObjectInputFilter.Status;
import java.lang.reflect.InvocationHandler;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Decides which classes one application may deserialize. It decides once for each class. */
final class ClassFilter {
  /** Not {@code java.net.URL}, whose {@code hashCode} resolves a host name. */
  private static final String VALUE_TYPES =
      """
      java.lang.Boolean; java.lang.Byte; java.lang.Character; java.lang.Double; java.lang.Enum;
      java.lang.Float; java.lang.Integer; java.lang.Long; java.lang.Number; java.lang.Short;
      java.lang.StackTraceElement;
      java.lang.String*; java.math.*; java.net.URI; java.sql.Date; java.sql.Time;
      java.sql.Timestamp; java.time.**; java.util.*; java.util.concurrent.*;
      java.util.concurrent.atomic.*; java.util.concurrent.locks.*; java.util.regex.Pattern;
      sun.util.calendar.ZoneInfo; io.keyway.redis.jca.outbound.SerializationProxy;
      io.keyway.redis.jca.outbound.ContainerConnectionFactory;
      """;

  /** Libraries that applications bundle, and whose deserialization can run arbitrary code. */
  private static final String KNOWN_GADGETS =
      """
      !bsh.**; !clojure.**; !com.mchange.**; !com.sun.syndication.**; !com.rometools.**;
      !groovy.**; !org.codehaus.groovy.**; !org.apache.commons.beanutils.**;
      !org.apache.commons.collections.functors.**; !org.apache.commons.collections4.functors.**;
      !org.apache.commons.fileupload.**; !org.apache.xalan.**; !org.mozilla.javascript.**;
      !org.python.**; !org.springframework.aop.**; !org.springframework.beans.factory.**;
      !org.springframework.transaction.**
      """;

  private static final ObjectInputFilter DEFAULTS = parsePatterns(VALUE_TYPES + KNOWN_GADGETS);

  private record ClassInfo(
      Class<?> serialClass, long arrayLength, long depth, long references, long streamBytes)
      implements ObjectInputFilter.FilterInfo {}

  private final ClassLoader application;
  private final List<ObjectInputFilter> patterns;
  private final Map<Class<?>, Boolean> decisions = new ConcurrentHashMap<>();

  /** The first of {@code patterns} that matches a class overrides the defaults. */
  ClassFilter(ClassLoader application, List<ObjectInputFilter> patterns) {
    this.application = application;
    this.patterns = patterns;
  }

  /** Returns a filter that consults {@code added} after the present patterns. */
  ClassFilter withPatterns(ObjectInputFilter added) {
    return new ClassFilter(
        application, Stream.concat(patterns.stream(), Stream.of(added)).toList());
  }

  /** Parses class patterns. Unlike the JDK, it ignores whitespace around each. */
  static ObjectInputFilter parsePatterns(String text) {
    if (text.contains("=") || text.contains(",")) {
      throw new IllegalArgumentException("expected class patterns separated by ';': " + text);
    }
    String stripped = Arrays.stream(text.split(";")).map(String::strip).collect(joining(";"));
    return Objects.requireNonNullElse(
        ObjectInputFilter.Config.createFilter(stripped), _ -> Status.UNDECIDED);
  }

  boolean isAllowed(Class<?> type) {
    return decisions.computeIfAbsent(type, this::computeAllowed);
  }

  private boolean computeAllowed(Class<?> type) {
    if (type.isArray() || type.isPrimitive()) {
      return true; // Each element of an array is checked by itself.
    }
    var info = new ClassInfo(type, -1, 0, 0, 0);
    return Stream.concat(patterns.stream(), Stream.of(DEFAULTS))
        .map(filter -> filter.checkInput(info))
        .filter(status -> status != Status.UNDECIDED)
        .findFirst()
        .map(status -> status == Status.ALLOWED)
        .orElseGet(() ->
            type.isEnum()
                || isStandardException(type)
                || (isApplicationClass(type) && !InvocationHandler.class.isAssignableFrom(type)));
  }

  /** Not those of other JDK modules, such as JMX and RMI, whose fields have served as gadgets. */
  private static boolean isStandardException(Class<?> type) {
    String module = type.getModule().getName();
    return Throwable.class.isAssignableFrom(type)
        && ("java.base".equals(module)
            || "java.sql".equals(module)
            || type.getName().startsWith("jakarta."));
  }

  static boolean isJdkClass(Class<?> type) {
    String module = type.getModule().getName();
    return module != null && (module.startsWith("java.") || module.startsWith("jdk."));
  }

  private boolean isApplicationClass(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    if (loader == null || isJdkClass(type)) {
      return false;
    }
    if (Stream.iterate(application, Objects::nonNull, ClassLoader::getParent)
        .anyMatch(loader::equals)) {
      return true;
    }
    // Open Liberty's context class loader delegates to the application's, and is not its child.
    if (application.getClass().getName().startsWith("com.ibm.ws.classloading.")) {
      return loader
              .getClass()
              .getName()
              .matches("com\\.ibm\\.ws\\..*\\.(App|ParentLast)ClassLoader")
          && !loader.equals(ClassFilter.class.getClassLoader());
    }
    // WildFly's class loaders of one EAR are siblings: deployment.shop.ear, deployment.shop.ear.*
    String name = application.getName() + ".";
    int suffixIndex = name.indexOf(".ear.");
    return name.startsWith("deployment.")
        && suffixIndex > 0
        && (loader.getName() + ".").startsWith(name.substring(0, suffixIndex) + ".ear.");
  }
}
