package io.keyway.redis.codegen;

import com.sun.source.tree.MethodTree;
import java.util.List;
import java.util.stream.Collectors;
import javax.lang.model.element.Modifier;

/**
 * One static method of a command group, as source text.
 *
 * @param composite whether it is built of several blocking calls rather than being one command
 * @param typeParameters those other than K and V, with their angle brackets, or empty
 * @param result the T of {@code Command<T>}, or the return type of a composite
 * @param parameters all but the first
 */
record CommandDefinition(
    String group,
    String name,
    boolean composite,
    String javadoc,
    boolean deprecated,
    String typeParameters,
    String result,
    List<Parameter> parameters) {

  record Parameter(String type, String name) {}

  static boolean isDefinition(MethodTree method) {
    return !method.getModifiers().getFlags().contains(Modifier.PRIVATE)
        && (isComposite(method)
            || (hasFirstParameterType(method, "Codecs<")
                && method.getReturnType().toString().startsWith("Command<")));
  }

  static CommandDefinition of(String group, MethodTree method, String javadoc) {
    String typeParameters =
        method.getTypeParameters().stream()
            .map(Object::toString)
            .filter(each -> !each.equals("K") && !each.equals("V"))
            .collect(Collectors.joining(", "));
    String returnType = method.getReturnType().toString();
    return new CommandDefinition(
        group,
        method.getName().toString(),
        isComposite(method),
        javadoc,
        javadoc.contains("@deprecated"),
        typeParameters.isEmpty() ? "" : "<" + typeParameters + "> ",
        isComposite(method) ? returnType : extractTypeArgument(returnType),
        method.getParameters().stream()
            .skip(1)
            .map(each -> new Parameter(each.getType().toString(), each.getName().toString()))
            .toList());
  }

  /** Returns the X of {@code Something<X>}. */
  static String extractTypeArgument(String type) {
    return type.substring(type.indexOf('<') + 1, type.length() - 1);
  }

  private static boolean isComposite(MethodTree method) {
    return hasFirstParameterType(method, "BlockingCommands<");
  }

  private static boolean hasFirstParameterType(MethodTree method, String typePrefix) {
    return !method.getParameters().isEmpty()
        && method.getParameters().getFirst().getType().toString().startsWith(typePrefix);
  }
}
