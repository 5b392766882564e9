package io.keyway.redis.cdi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;

import jakarta.json.bind.annotation.JsonbSubtype;
import jakarta.json.bind.annotation.JsonbTransient;
import jakarta.json.bind.annotation.JsonbTypeInfo;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** The fields that a type declares, at any depth. It is immutable after construction. */
final class TypeShape {
  private final StringBuilder description = new StringBuilder();
  private final List<Class<?>> visited = new ArrayList<>();
  private final Set<String> fieldNames = new HashSet<>();
  private final Set<String> getterNames = new HashSet<>();
  private final boolean hasSubtypes;

  TypeShape(Type type) {
    Type raw = type instanceof ParameterizedType generic ? generic.getRawType() : type;
    hasSubtypes = raw instanceof Class<?> root && root.isAnnotationPresent(JsonbTypeInfo.class);
    describeType(type);
  }

  /**
   * Returns a checksum of the fields' names, types and JSON-B annotations, and of the accessors'
   * names. It is the same in every JVM, and does not depend on the fields' order or the
   * application's class names.
   */
  int computeFingerprint() {
    var checksum = new CRC32();
    checksum.update(description.toString().getBytes(UTF_8));
    return (int) checksum.getValue();
  }

  /** Returns whether the type itself declares subtypes with {@link JsonbTypeInfo}. */
  boolean hasSubtypes() {
    return hasSubtypes;
  }

  boolean hasField(String name) {
    return fieldNames.contains(name);
  }

  /** Returns whether the property is computed: it has a getter, and neither field nor setter. */
  boolean isComputed(String property) {
    return hasOnlyGetter(property) && !hasField(property);
  }

  boolean hasOnlyGetter(String property) {
    return getterNames.contains(property.toLowerCase(Locale.ROOT));
  }

  private void describeType(Type type) {
    description.append('(');
    switch (type) {
      case Class<?> array when array.isArray() -> describeType(array.componentType());
      case Class<?> plain -> describeClass(plain);
      case GenericArrayType array -> describeType(array.getGenericComponentType());
      case WildcardType wildcard -> describeType(wildcard.getUpperBounds()[0]);
      case ParameterizedType generic -> {
        describeType(generic.getRawType());
        Arrays.stream(generic.getActualTypeArguments()).forEach(this::describeType);
      }
      default -> description.append(type.getTypeName());
    }
    description.append(')');
  }

  private void describeClass(Class<?> type) {
    if (type.isEnum() || !isInspectable(type)) {
      description.append(type.isEnum() ? "enum" : type.getName());
    } else if (visited.contains(type)) {
      description.append(visited.indexOf(type));
    } else {
      visited.add(type);
      describeMembers(type);
    }
  }

  private void describeMembers(Class<?> type) {
    for (Field field : listStoredFields(type)) {
      fieldNames.add(field.getName());
      description.append(field.getName());
      describeType(field.getGenericType());
      // Sorted, since the order of an annotation's elements is unspecified.
      streamAnnotations(field)
          .flatMap(annotation -> Arrays.stream(annotation.toString().split("[(), ]+")))
          .sorted()
          .forEach(description::append);
    }
    if (type.getGenericSuperclass() instanceof ParameterizedType superclass) {
      describeType(superclass);
    }
    JsonbTypeInfo subtypes = type.getAnnotation(JsonbTypeInfo.class);
    if (subtypes != null) {
      for (JsonbSubtype subtype : subtypes.value()) {
        description.append(subtype.alias());
        describeType(subtype.type());
      }
    }
    List<String> methods = Arrays.stream(type.getMethods()).map(Method::getName).toList();
    methods.stream()
        .filter(name -> name.matches("(get|is|set).+"))
        .distinct()
        .sorted()
        .forEach(description::append);
    methods.stream()
        .filter(name -> name.matches("(get|is).+"))
        .map(name -> name.replaceFirst("get|is", ""))
        .filter(name -> !methods.contains("set" + name))
        .forEach(name -> getterNames.add(name.toLowerCase(Locale.ROOT)));
  }

  /** Returns false for the JDK's classes, whose fields are inaccessible. */
  static boolean isInspectable(Class<?> type) {
    return type.getClassLoader() != null
        && !type.getClassLoader().equals(ClassLoader.getPlatformClassLoader())
        && type.getModule().isOpen(type.getPackageName(), TypeShape.class.getModule());
  }

  /** Returns the instance fields that are not transient, accessible and sorted by name. */
  static List<Field> listStoredFields(Class<?> type) {
    return Stream.<Class<?>>iterate(
            type, each -> each != null && isInspectable(each), Class::getSuperclass)
        .flatMap(each -> Arrays.stream(each.getDeclaredFields()))
        .filter(field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0)
        .filter(field -> streamAnnotations(field).noneMatch(JsonbTransient.class::isInstance))
        .filter(field -> !field.isSynthetic() && field.trySetAccessible())
        .sorted(comparing(Field::getName))
        .toList();
  }

  /** Returns the JSON-B annotations of a field, its accessors and its class. */
  static Stream<Annotation> streamAnnotations(Field field) {
    Class<?> owner = field.getDeclaringClass();
    Stream<Method> accessors =
        Arrays.stream(owner.getDeclaredMethods())
            .filter(method ->
                Stream.of("", "get", "is", "set")
                    .anyMatch(
                        prefix -> method.getName().equalsIgnoreCase(prefix + field.getName())));
    return Stream.<AnnotatedElement>concat(Stream.of(field, owner), accessors)
        .flatMap(element -> Arrays.stream(element.getAnnotations()))
        .filter(each -> each.annotationType().getName().startsWith("jakarta.json.bind."));
  }
}
