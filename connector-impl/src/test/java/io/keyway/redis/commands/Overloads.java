package io.keyway.redis.commands;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/** Pairs each method that ends in a collection with its generated varargs overload. */
final class Overloads {
  static final List<Method> METHODS = List.of(BlockingCommands.class.getMethods());

  private Overloads() {}

  /**
   * Returns the overload that {@code varargs} selects, or {@code method} if it has no counterpart.
   */
  static Method choose(Method method, boolean varargs) {
    return METHODS.stream()
        .filter(other -> other.isVarArgs() == varargs && other.getName().equals(method.getName()))
        .filter(other -> getSignature(other).equals(getSignature(method)))
        .findAny()
        .orElse(method);
  }

  static Object[] adapt(Object[] arguments, Method from, Method to) {
    if (from.isVarArgs() == to.isVarArgs()) {
      return arguments;
    }
    Object[] adapted = arguments.clone();
    int last = adapted.length - 1;
    if (adapted[last] instanceof Collection<?> elements) {
      Class<?> element = to.getParameterTypes()[last].getComponentType();
      adapted[last] = elements.toArray((Object[]) Array.newInstance(element, 0));
    } else {
      adapted[last] = Arrays.asList((Object[]) adapted[last]);
    }
    return adapted;
  }

  private static List<Class<?>> getSignature(Method method) {
    List<Class<?>> types = new ArrayList<>(List.of(method.getParameterTypes()));
    if (method.isVarArgs()) {
      types.set(types.size() - 1, Collection.class);
    }
    return types;
  }
}
