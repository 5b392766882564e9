package io.keyway.redis.cdi.coordination;

import jakarta.interceptor.InvocationContext;
import java.lang.annotation.Annotation;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A method of a bean class or resource class, which may have inherited it. */
record BeanMethod(Class<?> beanClass, Method method) {
  /** {@code runtimeClass} may be a subclass that the container has generated. */
  static BeanMethod of(Class<?> runtimeClass, Method method) {
    Class<?> beanClass = runtimeClass;
    while ((beanClass.isSynthetic() || beanClass.getName().contains("$$"))
        && beanClass.getSuperclass() != null) {
      beanClass = beanClass.getSuperclass();
    }
    return new BeanMethod(beanClass, method);
  }

  static BeanMethod of(InvocationContext invocation) {
    return of(invocation.getTarget().getClass(), invocation.getMethod());
  }

  /** Returns the class, its superclasses and its interfaces, the most specific first. */
  static Stream<Class<?>> streamHierarchy(Class<?> type) {
    Stream<Class<?>> supertypes =
        Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()));
    return Stream.concat(Stream.of(type), supertypes.flatMap(BeanMethod::streamHierarchy));
  }

  /** Returns the method's declarations in the class hierarchy, the most specific first. */
  Stream<Method> streamDeclarations() {
    return streamHierarchy(beanClass)
        .flatMap(type -> Stream.of(type.getDeclaredMethods()))
        .filter(each ->
            each.getName().equals(method.getName())
                && (Arrays.equals(each.getParameterTypes(), method.getParameterTypes())
                    || resolveParameterTypes(each).equals(resolveParameterTypes(method))));
  }

  /** Returns the raw parameter types of {@code declaration} as a member of {@code beanClass}. */
  private List<Class<?>> resolveParameterTypes(Method declaration) {
    return Stream.of(declaration.getGenericParameterTypes())
        .<Class<?>>map(this::resolveRawType)
        .toList();
  }

  private Class<?> resolveRawType(Type type) {
    return switch (type) {
      case ParameterizedType parameterized -> (Class<?>) parameterized.getRawType();
      case GenericArrayType array -> resolveRawType(array.getGenericComponentType()).arrayType();
      case TypeVariable<?> variable ->
          resolveRawType(findTypeArgument(variable).orElse(variable.getBounds()[0]));
      default -> (Class<?>) type;
    };
  }

  private Optional<Type> findTypeArgument(TypeVariable<?> variable) {
    int index = List.of(variable.getGenericDeclaration().getTypeParameters()).indexOf(variable);
    return streamHierarchy(beanClass)
        .flatMap(type ->
            Stream.concat(
                Stream.ofNullable(type.getGenericSuperclass()),
                Stream.of(type.getGenericInterfaces())))
        .flatMap(supertype ->
            supertype instanceof ParameterizedType parameterized
                    && parameterized.getRawType().equals(variable.getGenericDeclaration())
                ? Stream.of(parameterized.getActualTypeArguments()[index])
                : Stream.empty())
        .filter(argument -> !argument.equals(variable))
        .findFirst();
  }

  /** Returns whether {@code type} or one of its declared methods has the annotation. */
  static boolean declaresAnnotation(Class<?> type, Class<? extends Annotation> annotationType) {
    return type.isAnnotationPresent(annotationType)
        || Stream.of(type.getDeclaredMethods())
            .anyMatch(method -> method.isAnnotationPresent(annotationType));
  }

  /** Returns whether another declaration in {@code beanClass}'s hierarchy overrides this one. */
  boolean isOverridden() {
    return !streamDeclarations()
        .filter(each -> !each.isSynthetic())
        .findFirst()
        .orElse(method)
        .equals(method);
  }

  /**
   * Returns whether the container applies the interceptor binding {@code annotationType}.
   *
   * @throws io.keyway.redis.RedisException if it is only on an abstract declaration or an
   *     interface, where the container ignores it
   */
  boolean checkBinding(Class<? extends Annotation> annotationType) {
    if (method.isAnnotationPresent(annotationType)
        || beanClass.isAnnotationPresent(annotationType)) {
      return true;
    } else if (streamDeclarations()
        .filter(each -> Modifier.isAbstract(each.getModifiers()))
        .anyMatch(each ->
            each.isAnnotationPresent(annotationType)
                || each.getDeclaringClass().isAnnotationPresent(annotationType))) {
      throw new AnnotationSettings(annotationType, "", getQualifiedName())
          .createError(
              "the annotation of an interface or abstract method is not inherited, so put it on"
                  + " the implementing method");
    }
    return false;
  }

  Optional<Method> findDeclarationWith(Class<? extends Annotation> annotationType) {
    return streamDeclarations()
        .filter(each -> each.isAnnotationPresent(annotationType))
        .findFirst();
  }

  /** An interceptor binding can be on a class or a stereotype too, where it has no defined name. */
  Method requireDeclarationWith(Class<? extends Annotation> annotationType) {
    return findDeclarationWith(annotationType)
        .orElseThrow(() ->
            new AnnotationSettings(annotationType, "", beanClass.getName())
                .createError("put the annotation on each method, not on the class"));
  }

  String getQualifiedName() {
    return beanClass.getName() + "." + method.getName();
  }
}
