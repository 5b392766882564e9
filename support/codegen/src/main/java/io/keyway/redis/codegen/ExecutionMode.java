package io.keyway.redis.codegen;

import io.keyway.redis.codegen.CommandDefinition.Parameter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A way to run a command, and the source of its methods. */
enum ExecutionMode {
  BLOCKING(
      "BlockingCommands",
      "%s",
      "Runs",
      "The typed commands, each waiting for its result. A failure throws {@link"
          + " io.keyway.redis.RedisException}."),
  ASYNC(
      "AsyncCommands",
      "CompletableFuture<%s>",
      "Sends",
      "The typed commands, each returning at once. A failure completes the future with a {@link"
          + " io.keyway.redis.RedisException}. Cancelling the future abandons the command."),
  QUEUED(
      "QueuedCommands",
      "Pending<%s>",
      "Queues",
      "The typed commands, each queued in a pipeline or transaction that runs later.");

  private static final Map<String, String> PRIMITIVES =
      Map.of("Long", "long", "Double", "double", "Boolean", "boolean", "Void", "void");

  final String typeName;
  final String verb;
  final String summary;
  private final String resultPattern;

  ExecutionMode(String typeName, String resultPattern, String verb, String summary) {
    this.typeName = typeName;
    this.resultPattern = resultPattern;
    this.verb = verb;
    this.summary = summary;
  }

  String formatResultType(String type) {
    return this == BLOCKING ? PRIMITIVES.getOrDefault(type, type) : resultPattern.formatted(type);
  }

  /** Returns the source of the definition's methods in this mode: none, one, or two overloads. */
  String generateMethods(CommandDefinition definition) {
    if (definition.composite() && this != BLOCKING) {
      return "";
    }
    List<String> declared = new ArrayList<>();
    List<String> passed = new ArrayList<>(List.of(definition.composite() ? "this" : "codecs()"));
    for (Parameter parameter : definition.parameters()) {
      declared.add(parameter.type() + " " + parameter.name());
      passed.add(parameter.name());
    }
    String source = generateMethod(definition, declared, passed, "");

    int last = declared.size() - 1;
    if (last >= 0 && declared.get(last).startsWith("Collection<")) {
      Parameter collection = definition.parameters().get(last);
      String element =
          CommandDefinition.extractTypeArgument(collection.type()).replace("? extends ", "");
      declared.set(last, element + "... " + collection.name());
      passed.set(last + 1, "Arrays.asList(" + collection.name() + ")");
      source += generateMethod(definition, declared, passed, "@SuppressWarnings(\"unchecked\")\n");
    }
    return source;
  }

  private String generateMethod(
      CommandDefinition definition,
      List<String> declared,
      List<String> passed,
      String annotations) {
    String result = formatResultType(definition.result());
    String call =
        "%s.%s(%s)".formatted(definition.group(), definition.name(), String.join(", ", passed));
    return """

    /**
    %s */
    %sdefault %s%s %s(%s) {
      %s%s;
    }
    """
        .formatted(
            definition.javadoc().lines().map(l -> " *" + l + "\n").collect(Collectors.joining()),
            annotations + (definition.deprecated() ? "@Deprecated\n" : ""),
            definition.typeParameters(),
            result,
            definition.name(),
            String.join(", ", declared),
            result.equals("void") ? "" : "return ",
            definition.composite() ? call : "execute(" + call + ")");
  }
}
