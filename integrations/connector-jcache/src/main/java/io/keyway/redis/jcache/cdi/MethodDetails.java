package io.keyway.redis.jcache.cdi;

import static java.util.stream.Collectors.joining;

import jakarta.enterprise.inject.spi.DefinitionException;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CacheKeyGenerator;
import javax.cache.annotation.CacheMethodDetails;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheRemoveAll;
import javax.cache.annotation.CacheResolverFactory;
import javax.cache.annotation.CacheResult;
import javax.cache.annotation.CacheValue;

/** One cache annotation of one method, merged with the class's {@link CacheDefaults}. */
final class MethodDetails<A extends Annotation> implements CacheMethodDetails<A> {
  /** In the order of nesting, from the outermost. */
  private static final List<Class<? extends Annotation>> ANNOTATION_TYPES =
      List.of(CacheRemoveAll.class, CacheRemove.class, CachePut.class, CacheResult.class);

  /** The members that all the annotations share. An interface type means "not set". */
  record Members(
      String cacheName,
      Class<? extends CacheResolverFactory> resolverFactory,
      Class<? extends CacheKeyGenerator> keyGenerator) {
    static Members of(Annotation annotation) {
      return switch (annotation) {
        case CacheResult a ->
            new Members(a.cacheName(), a.cacheResolverFactory(), a.cacheKeyGenerator());
        case CachePut a ->
            new Members(a.cacheName(), a.cacheResolverFactory(), a.cacheKeyGenerator());
        case CacheRemove a ->
            new Members(a.cacheName(), a.cacheResolverFactory(), a.cacheKeyGenerator());
        case CacheDefaults a ->
            new Members(a.cacheName(), a.cacheResolverFactory(), a.cacheKeyGenerator());
        case CacheRemoveAll a ->
            new Members(a.cacheName(), a.cacheResolverFactory(), CacheKeyGenerator.class);
        default -> throw new IllegalArgumentException(annotation + " is not a cache annotation");
      };
    }

    Members withDefaults(Members defaults) {
      return new Members(
          cacheName.isEmpty() ? defaults.cacheName : cacheName,
          resolverFactory == CacheResolverFactory.class
              ? defaults.resolverFactory
              : resolverFactory,
          keyGenerator == CacheKeyGenerator.class ? defaults.keyGenerator : keyGenerator);
    }
  }

  final Members members;
  final int[] keyIndexes;

  /** The index of the {@link CacheValue} parameter, or -1 unless the annotation is CachePut. */
  final int valueIndex;

  private final Method method;
  private final A annotation;
  private final String cacheName;

  private MethodDetails(Class<?> beanClass, Method method, A annotation) {
    this.method = method;
    this.annotation = annotation;
    Members declared = Members.of(annotation);
    this.members =
        findDefaults(beanClass, method)
            .map(Members::of)
            .map(declared::withDefaults)
            .orElse(declared);
    if (members.cacheName().isEmpty() && !(annotation instanceof CacheResult)) {
      throw createDefinitionError("a cacheName, in the annotation or in @CacheDefaults");
    }
    this.cacheName = members.cacheName().isEmpty() ? formatSignature() : members.cacheName();
    int[] valueIndexes = findParameters(CacheValue.class);
    if (annotation instanceof CachePut && valueIndexes.length != 1) {
      throw createDefinitionError("exactly one @CacheValue parameter");
    }
    this.valueIndex = annotation instanceof CachePut ? valueIndexes[0] : -1;
    int[] markedIndexes = findParameters(CacheKey.class);
    this.keyIndexes =
        markedIndexes.length > 0
            ? markedIndexes
            : IntStream.range(0, method.getParameterCount())
                .filter(index -> index != valueIndex)
                .toArray();
  }

  /**
   * Returns the operations of {@code method}: its own annotations, or else those of its class.
   *
   * @throws DefinitionException if an annotation is incomplete
   */
  static List<MethodDetails<?>> findAll(Class<?> beanClass, Method method) {
    return Stream.concat(Stream.<AnnotatedElement>of(method), streamClasses(beanClass, method))
        .map(MethodDetails::findAnnotations)
        .filter(annotations -> !annotations.isEmpty())
        .limit(1)
        .flatMap(List::stream)
        .<MethodDetails<?>>map(annotation -> new MethodDetails<>(beanClass, method, annotation))
        .toList();
  }

  private static List<Annotation> findAnnotations(AnnotatedElement element) {
    return ANNOTATION_TYPES.stream()
        .<Annotation>map(element::getAnnotation)
        .filter(Objects::nonNull)
        .toList();
  }

  /** Returns {@code beanClass} and those of its superclasses that have {@code method}. */
  private static Stream<Class<?>> streamClasses(Class<?> beanClass, Method method) {
    return Stream.<Class<?>>iterate(beanClass, Objects::nonNull, Class::getSuperclass)
        .filter(method.getDeclaringClass()::isAssignableFrom);
  }

  private static Optional<CacheDefaults> findDefaults(Class<?> beanClass, Method method) {
    return streamClasses(beanClass, method)
        .map(type -> type.getAnnotation(CacheDefaults.class))
        .filter(Objects::nonNull)
        .findFirst();
  }

  private int[] findParameters(Class<? extends Annotation> marker) {
    return IntStream.range(0, method.getParameterCount())
        .filter(index -> method.getParameters()[index].isAnnotationPresent(marker))
        .toArray();
  }

  private String formatSignature() {
    return Arrays.stream(method.getParameterTypes())
        .map(Class::getName)
        .collect(
            joining(",", method.getDeclaringClass().getName() + "." + method.getName() + "(", ")"));
  }

  private DefinitionException createDefinitionError(String requirement) {
    return new DefinitionException(
        "@%s on %s requires %s"
            .formatted(
                annotation.annotationType().getSimpleName(), formatSignature(), requirement));
  }

  @Override
  public Method getMethod() {
    return method;
  }

  @Override
  public Set<Annotation> getAnnotations() {
    return Set.of(method.getAnnotations());
  }

  @Override
  public A getCacheAnnotation() {
    return annotation;
  }

  @Override
  public String getCacheName() {
    return cacheName;
  }
}
