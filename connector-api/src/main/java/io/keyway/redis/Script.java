package io.keyway.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/**
 * A Lua script. Create it once and keep it in a constant. A blocking call runs it by hash, and
 * sends the body if the server does not have it yet. Asynchronous calls, pipelines and transactions
 * always send the body, since a second attempt would run after the commands that follow the first.
 *
 * <p>Pass keys and values as {@code KEYS} and {@code ARGV}; never concatenate them into the source.
 */
public final class Script {
  /*
   * The server returns NOSCRIPT, MOVED, ASK, TRYAGAIN or CLUSTERDOWN when it has run nothing, but a
   * script can write and then return the same error codes. This wrapper prefixes such a result with ERR, so that
   * sending the script again after one of them can never run it twice. It adds no line before the
   * source, which keeps the line numbers in the server's errors correct.
   */
  private static final String WRAPPER_PREFIX = "local result = (function(...) ";
  private static final String WRAPPER_SUFFIX =
      """

      end)()
      local err = type(result) == 'table' and rawget(result, 'err')
      if type(err) == 'string' then
        local code = string.match(err, '%u+')
        if code == 'NOSCRIPT' or code == 'MOVED' or code == 'ASK' or code == 'TRYAGAIN'
            or code == 'CLUSTERDOWN' then
          return {err = 'ERR the script returned ' .. err}
        end
      end
      return result
      """;

  private final String source;
  private final byte[] body;
  private final String sha1;

  private Script(String source) {
    this.source = source;
    int codeStart = findCodeStart();
    this.body =
        Codec.STRING.encode(
            source.substring(0, codeStart)
                + WRAPPER_PREFIX
                + source.substring(codeStart)
                + WRAPPER_SUFFIX);
    try {
      this.sha1 = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(body));
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has SHA-1", e);
    }
  }

  /** Returns the script with this source, which may start with a {@code #!lua} line. */
  public static Script of(String source) {
    return new Script(stripByteOrderMark(source));
  }

  /**
   * Returns this script with the source of {@code prelude}, such as shared functions, before it.
   */
  public Script withPrelude(Script prelude) {
    int codeStart = findCodeStart();
    return new Script(
        source.substring(0, codeStart)
            + prelude.source.substring(prelude.findCodeStart())
            + '\n'
            + source.substring(codeStart));
  }

  private int findCodeStart() {
    return source.startsWith("#!") ? source.indexOf('\n') + 1 : 0;
  }

  private static String stripByteOrderMark(String text) {
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }

  /**
   * Returns the script in a UTF-8 resource, such as {@code Script.fromResource(Sales.class,
   * "buy.lua")} for a file in the package of that class. Several resources are joined in order, so
   * that scripts can share functions.
   *
   * @throws IllegalArgumentException if a resource does not exist, is empty or is not UTF-8 text
   */
  public static Script fromResource(Class<?> baseClass, String name, String... additionalNames) {
    StringBuilder source = new StringBuilder(readResource(baseClass, name));
    for (String next : additionalNames) {
      source.append('\n').append(readResource(baseClass, next));
    }
    return of(source.toString());
  }

  private static String readResource(Class<?> baseClass, String name) {
    try (InputStream source = baseClass.getResourceAsStream(name)) {
      if (source == null) {
        throw new IllegalArgumentException(
            "resource " + name + " not found relative to " + baseClass.getName());
      }
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(source.readAllBytes())).toString();
      if (text.contains("\0")) {
        throw new IllegalArgumentException(
            "resource " + name + " contains NUL bytes, as UTF-16 does: save it as UTF-8");
      }
      if (stripByteOrderMark(text).isBlank()) {
        throw new IllegalArgumentException("resource " + name + " is empty");
      }
      return stripByteOrderMark(text);
    } catch (CharacterCodingException e) {
      throw new IllegalArgumentException(
          "resource " + name + " is not valid UTF-8: save it as UTF-8", e);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read the script " + name, e);
    }
  }

  /**
   * Returns the hash for EVALSHA. It is not the hash of the original source: Keyway wraps the
   * source so that its errors cannot be mistaken for the server's own.
   */
  public String sha1() {
    return sha1;
  }

  byte[] body() {
    return body;
  }

  @Override
  public String toString() {
    return "Script(" + sha1 + ")";
  }
}
