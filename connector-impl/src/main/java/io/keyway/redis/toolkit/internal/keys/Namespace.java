package io.keyway.redis.toolkit.internal.keys;

import static java.util.Objects.requireNonNull;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Builds the toolkit's keys: <code>namespace:kind:{name}</code>. This is a stored data format.
 *
 * <p>Braces in the namespace and the name are escaped, so the name is always the whole hash tag,
 * and a key can be parsed in only one way. An object with several keys appends {@code :part}, which
 * keeps them in one cluster slot.
 */
public final class Namespace {
  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  private static final Pattern ESCAPE = Pattern.compile("%(u\\p{XDigit}{4}|\\p{XDigit}{2})");

  /** Redis ignores an empty hash tag. No other text is escaped to a lone percent sign. */
  private static final String EMPTY_NAME = "%";

  private final String escapedNamespace;

  public Namespace(String namespace) {
    if (requireNonNull(namespace, "namespace").isBlank()) {
      throw new IllegalArgumentException("the namespace must not be blank");
    }
    this.escapedNamespace = escape(namespace);
  }

  /** Returns the namespace as its keys spell it. */
  public String getEscapedName() {
    return escapedNamespace;
  }

  /** Returns the {@link #getEscapedName} of a key's namespace, or "" if the key has none. */
  public static String parseEscapedName(String key) {
    return key.substring(0, Math.max(0, key.lastIndexOf(':', key.indexOf('{') - 2)));
  }

  /**
   * Returns an object's key.
   *
   * @param kind a constant without colons or braces
   */
  public String buildKey(String kind, String name) {
    return buildKindPrefix(kind) + toHashTag(requireNonNull(name, "name")) + '}';
  }

  /** Returns the key of one member of a named object, such as one caller of a rate limiter. */
  public String buildKey(String kind, String name, String member) {
    return buildMemberKey(buildPrefix(kind, name), member);
  }

  /** Returns a member's key, from its object's {@link #buildPrefix(String, String)}. */
  public static String buildMemberKey(String prefix, String member) {
    return prefix + escape(requireNonNull(member, "key")) + '}';
  }

  /** Returns the member that {@link #buildMemberKey} made into {@code key}. */
  public static String parseMember(String prefix, String key) {
    return ESCAPE
        .matcher(key.substring(prefix.length(), key.length() - 1))
        .replaceAll(match ->
            Matcher.quoteReplacement(
                Character.toString(HexFormat.fromHexDigits(match.group().replaceAll("[%u]", "")))));
  }

  /**
   * Returns the prefix that only the keys of this object's members have. The colon after {@code
   * name} is the first in the tag, since those within it are escaped.
   */
  public String buildPrefix(String kind, String name) {
    return buildKindPrefix(kind) + escape(requireNonNull(name, "name")).replace(":", "%3A") + ':';
  }

  private String buildKindPrefix(String kind) {
    return escapedNamespace + ':' + kind + ":{";
  }

  private static String toHashTag(String name) {
    return name.isEmpty() ? EMPTY_NAME : escape(name);
  }

  private static boolean needsEscaping(String text) {
    for (int i = 0; i < text.length(); i++) {
      char unit = text.charAt(i);
      if (unit == '%' || unit == '{' || unit == '}' || Character.isSurrogate(unit)) {
        return true;
      }
    }
    return false;
  }

  private static String escape(String text) {
    if (!needsEscaping(text)) {
      return text;
    }
    StringBuilder result = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); ) {
      int codePoint = text.codePointAt(i);
      if (codePoint == '%' || codePoint == '{' || codePoint == '}') {
        result.append('%').append(HEX.toHexDigits((byte) codePoint));
      } else if (codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE) {
        // UTF-8 would encode every unpaired surrogate as the same question mark.
        result.append("%u").append(HEX.toHexDigits((char) codePoint));
      } else {
        result.appendCodePoint(codePoint);
      }
      i += Character.charCount(codePoint);
    }
    return result.toString();
  }
}
