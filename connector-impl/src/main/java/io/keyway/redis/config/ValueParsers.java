package io.keyway.redis.config;

import static java.util.stream.Collectors.toUnmodifiableSet;

import io.keyway.redis.spi.Quantities;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The parsers of the settings' values. */
public final class ValueParsers {
  /** Far enough from overflow that deadlines in nanoseconds can be added without a check. */
  private static final Pattern HOST_NAME = Pattern.compile("\\w[\\w.-]{0,253}");

  private static final Pattern COMMAND_SEPARATOR = Pattern.compile("[,\\s]+");

  /** Thrown for an invalid value. The message is appended to the setting's name. */
  public static final class InvalidValueException extends RuntimeException {
    public InvalidValueException(String requirement) {
      super(requirement);
    }
  }

  private ValueParsers() {}

  /**
   * Removes the byte order mark, spaces and pair of quotes that files and consoles leave around a
   * value.
   */
  public static String stripQuotes(String rawValue) {
    String text = rawValue.replaceFirst("^\uFEFF", "").strip();
    boolean quoted =
        text.length() >= 2
            && ((text.startsWith("\"") && text.endsWith("\""))
                || (text.startsWith("'") && text.endsWith("'")));
    return quoted ? text.substring(1, text.length() - 1).strip() : text;
  }

  public static Function<String, Integer> integerParser(int min, int max) {
    return text -> {
      long number = text.matches("\\d{1,10}") ? Long.parseLong(text) : -1;
      if (number < min || number > max) {
        throw new InvalidValueException("must be an integer from " + min + " to " + max);
      }
      return (int) number;
    };
  }

  public static Duration parseDuration(String text) {
    return parseQuantity(text, Quantities::parseDuration);
  }

  static int parseSize(String text) {
    return parseQuantity(text, Quantities::parseSize);
  }

  private static <T> T parseQuantity(String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new InvalidValueException(String.valueOf(e.getMessage()));
    }
  }

  public static boolean parseBoolean(String text) {
    return switch (toLowerCase(text)) {
      case "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default -> throw new InvalidValueException("must be true or false");
    };
  }

  static Protocol parseProtocol(String text) {
    return switch (toLowerCase(text)) {
      case "resp2", "2" -> Protocol.RESP2;
      case "resp3", "3" -> Protocol.RESP3;
      default -> throw new InvalidValueException("must be resp3 or resp2");
    };
  }

  static TopologyKind parseTopology(String text) {
    return switch (toLowerCase(text)) {
      case "standalone" -> TopologyKind.STANDALONE;
      case "sentinel" -> TopologyKind.SENTINEL;
      case "cluster" -> TopologyKind.CLUSTER;
      default -> throw new InvalidValueException("must be standalone, sentinel or cluster");
    };
  }

  static ReadFrom parseReadFrom(String text) {
    return switch (toLowerCase(text)) {
      case "primary", "master" -> ReadFrom.PRIMARY;
      case "replica", "replicas" -> ReadFrom.REPLICA;
      default -> throw new InvalidValueException("must be primary or replica");
    };
  }

  /** Also takes the names that Jakarta Connectors and the servers' consoles use. */
  static TransactionLevel parseTransactionLevel(String text) {
    return switch (toLowerCase(text)) {
      case "none", "notransaction" -> TransactionLevel.NONE;
      case "local", "localtransaction" -> TransactionLevel.LOCAL;
      case "xa", "xatransaction" -> TransactionLevel.XA;
      default -> throw new InvalidValueException("must be none, local or xa");
    };
  }

  static String parseMasterName(String text) {
    if (!text.matches("\\S+")) {
      throw new InvalidValueException("must be one word, as in the sentinels' monitor line");
    }
    return text;
  }

  /** Splits at commas, ignoring one trailing comma. */
  public static Stream<String> splitEntries(String text) {
    return Stream.of(text.replaceFirst(",$", "").split(",", -1));
  }

  static int parsePort(String text) {
    return integerParser(1, 65535).apply(text);
  }

  static String parseHost(String text) {
    if (HOST_NAME.matcher(text).matches()) {
      return toLowerCase(text);
    }
    String address =
        text.startsWith("[") && text.endsWith("]") ? text.substring(1, text.length() - 1) : text;
    if (!isIpv6(address)) {
      throw new InvalidValueException(
          "must be a name or an IP address, such as cache-1, 10.0.0.5 or [::1]");
    }
    return address;
  }

  private static boolean isIpv6(String address) {
    String bracketed = "[" + address + "]";
    try {
      return bracketed.equals(new URI("//" + bracketed).getHost());
    } catch (URISyntaxException _) {
      return false;
    }
  }

  static String parseClientName(String text) {
    if (!text.matches("[!-~]+")) {
      throw new InvalidValueException(
          "must be printable ASCII without spaces: the server refuses other names");
    }
    return text;
  }

  static Set<String> parseCommandNames(String text) {
    if (!text.matches("[\\w.:,\\s-]*")) {
      throw new InvalidValueException(
          "must be command names separated by commas, such as JSON.GET,JSON.SET");
    }
    return COMMAND_SEPARATOR
        .splitAsStream(text.toUpperCase(Locale.ROOT))
        .filter(name -> !name.isEmpty())
        .collect(toUnmodifiableSet());
  }

  /** The message leaves the name out: a shell may have expanded it to the password. */
  static String parseVariableName(String name) {
    String value = System.getenv(name);
    if (value == null || value.isBlank()) {
      throw new InvalidValueException(
          "must be the name, without a $, of an environment variable that is set and not empty");
    }
    return name;
  }

  static Path parsePath(String text) {
    if (text.contains("-----BEGIN")) {
      throw new InvalidValueException("must be the path of a file, not its content");
    }
    try {
      return Path.of(text);
    } catch (InvalidPathException e) {
      throw new InvalidValueException("must be the path of a file: " + e.getReason());
    }
  }

  public static String toLowerCase(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
