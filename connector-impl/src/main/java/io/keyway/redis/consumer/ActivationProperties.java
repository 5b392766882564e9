package io.keyway.redis.consumer;

import io.keyway.redis.RedisException;
import io.keyway.redis.RedisException.Reason;
import io.keyway.redis.config.ValueParsers;
import io.keyway.redis.spi.ApplicationSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses a bean's activation properties like settings. Errors name the invalid property. */
public final class ActivationProperties {
  /** An escaped start, or an expression whose default may contain hash tags, or a malformed one. */
  private static final Pattern EXPRESSION =
      Pattern.compile("\\$\\$\\{|\\$\\{(?:([^:{},=]+)(?::((?:[^{}]|(?<!\\$)\\{[^{}]*+})*+))?})?");

  /** WildFly's syntax for an environment variable. */
  private static final String ENVIRONMENT_PREFIX = "env.";

  private final Map<String, String> rawValues;

  public ActivationProperties(Map<String, String> rawValues) {
    this.rawValues = Map.copyOf(rawValues);
  }

  public boolean hasExpressions() {
    return rawValues.values().stream().anyMatch(EXPRESSION.asPredicate());
  }

  /** Replaces each {@code ${name}} or {@code ${name:default}} with the application's setting. */
  public ActivationProperties expandExpressions(ApplicationSettings settings) {
    Map<String, String> expanded = new HashMap<>(rawValues);
    expanded.replaceAll((property, value) ->
        EXPRESSION
            .matcher(value)
            .replaceAll(match -> Matcher.quoteReplacement(evaluate(property, match, settings))));
    return new ActivationProperties(expanded);
  }

  private static String evaluate(String property, MatchResult match, ApplicationSettings settings) {
    String name = match.group(1);
    if (match.group().startsWith("$$")) {
      return "${";
    } else if (name == null) {
      throw createInvalidException(
          property
              + " has a malformed expression: write ${name} or ${name:default}, or $${ for ${");
    }
    return settings
        .find(name)
        .or(() -> findEnvironmentVariable(name))
        .or(() -> Optional.ofNullable(match.group(2)))
        .orElseThrow(() ->
            createInvalidException(
                property + " refers to the setting " + name + ", which has no value or default"));
  }

  private static Optional<String> findEnvironmentVariable(String name) {
    return name.startsWith(ENVIRONMENT_PREFIX)
        ? Optional.ofNullable(System.getenv(name.substring(ENVIRONMENT_PREFIX.length())))
        : Optional.empty();
  }

  /** Returns the JNDI name of the factory whose settings apply. */
  public String connectionFactory() {
    return parseValue("connectionFactory", "eis/redis", Function.identity());
  }

  Duration stopTimeout() {
    return parseValue("stopTimeout", "10s", ValueParsers::parseDuration);
  }

  <T> T parseValue(String name, String defaultValue, Function<String, T> parser) {
    String text = ValueParsers.stripQuotes(rawValues.getOrDefault(name, ""));
    try {
      return parser.apply(text.isEmpty() ? defaultValue : text);
    } catch (ValueParsers.InvalidValueException e) {
      throw createInvalidException(name + " " + e.getMessage());
    }
  }

  String getRequired(String name) {
    String text = parseValue(name, "", Function.identity());
    if (text.isEmpty()) {
      throw createInvalidException(name + " must be set");
    }
    return text;
  }

  List<String> parseList(String name) {
    String text = parseValue(name, "", Function.identity());
    List<String> entries =
        text.isEmpty() ? List.of() : ValueParsers.splitEntries(text).map(String::strip).toList();
    if (entries.contains("")) {
      throw createInvalidException(name + " must be names separated by commas");
    }
    return entries;
  }

  /** Returns the exception for {@code problem}, which starts with the property's name. */
  public static RedisException createInvalidException(String problem) {
    return new RedisException(Reason.INVALID_SETTINGS, false, "the activation property " + problem);
  }
}
